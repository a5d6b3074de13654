"""Games of bluff: two sides with opposed goals, each of which may know what the other does not.

The graph of true states goes in, and a mixed strategy for each side comes out, with the bound that
the other side's best reply to it proves. Side 0 is the player, and side 1 the opponent.

- A side's *history* is all that it has seen, in order. A *situation* is a history at which it
  chooses, which the textbooks call an information set.
- A *sequence* is a situation with one of its options. A side's *reach* of a sequence is the chance
  that its own choices lead there.
- A *stretch* is the play between two events that both sides see. Many histories share one.
- A *subgame* begins where no secret can still matter, so that all earlier history can be forgotten.

`stretches` cuts each subgame into stretches. `regrets` closes in on its strategies in floats.
`unfolding` lists what one strategy reaches, `simplex` makes that strategy exact where it can, and
`solving` puts these together.
"""
