/** The language in brief. Each entry is a whole experiment, which the build solves. */

/** `rules` has a rule of thumb for each choice that is to be made by one. */
type Entry = [source: string, meaning: string, rules?: Record<string, string>];

const lines = (...each: string[]) => each.join("\n");

export const REFERENCE: Record<string, Entry[]> = {
  Dice: [
    ["3d6 + 2", "Add dice and numbers"],
    ["4d6kh3", "Keep the highest; also kl, dl, dh"],
    ["d6!", "Explode; !! compounds"],
    ["2d6ro1", "Reroll once; rr until gone"],
    ["4dF + d%", "Fate and percentile dice"],
    ["d{0, 0, 1, 2}", "Your own faces"],
    ['d{"gold": 6, "gem": 1}', "Faces with weights"],
    ["(d4)d6", "A count that is rolled"],
    ["max(draw(3, 1..10))", "Cards, not put back"],
  ],
  Questions: [
    ["d20 + 5 >= 15", "The chance that it holds"],
    ["2d6 in (7, 11)", "One of these"],
    ["count(6d10 >= 8)", "How many dice pass"],
    ["max(3d6) - min(2d6)", "Highest and lowest"],
    ["ranked(5d6, 2)", "The second highest"],
    ["matches(5d6)", "The largest set; also straight"],
    ["max(pool(2d6, d8))", "Mixed dice as one pool"],
    ["d6, d8", "A pair, as a heat map"],
    ["p = 2d6\ngiven 6 in p\nresult p", "Only the runs that pass"],
  ],
  Programs: [
    ["x = d6; x * x", "A name holds one roll"],
    ["2d6 if d20 > 10 else 0", "Choose"],
    ["param ac = 15\nresult d20 >= ac", "A control, which 10..20 sweeps"],
    ['output 2d6\noutput d12 named "axe"', "Results side by side"],
    ['for n in 1..3: output (n)d6 named "{n} dice"', "Braces put a value in a name"],
    ["def hit(): return d8\nresult hit() + hit()", "Each call rolls anew"],
    ["n = 1\nwhile d6 < 6: n += 1\nresult n", "Also for i in 1..n, and repeat … until"],
    ['say "{d6}"; result 0', "Print when rolled; ask reads"],
  ],
  Games: [
    [
      lines(
        "die = d6",
        'choose keep "Keep it?" in ("yes", "no")',
        'maximize die if keep == "yes" else d6',
      ),
      "A choice, its prompt, and a goal. Rollin finds the best play, and lets you play",
    ],
    [
      lines(
        "left, turns = 10, 0",
        "while left > 0:",
        '    choose pace in ("walk", "run")',
        '    left -= 3 if pace == "walk" else d6',
        "    turns += 1",
        "minimize turns",
      ),
      "A goal to make small",
    ],
    [
      lines(
        "mine, theirs = d6, d6",
        'choose me in ("stay", "roll")',
        'if me == "roll": mine = d6',
        'oppose foe in ("stay", "roll")',
        'if foe == "roll": theirs = d6',
        "maximize mine > theirs",
      ),
      "An opponent chooses against your goal",
    ],
    [
      lines(
        "hidden die = d6",
        "is_high = die + d4 > 6",
        "reveal is_high",
        'choose guess "Which face?" in 1..6',
        "maximize guess == die",
      ),
      "What is hidden, or is set from it, is not seen until it is revealed",
    ],
    [
      lines(
        "hidden die = d6",
        "reveal die to player",
        'choose claim "Claim which face?" in 4..6',
        'oppose reply in ("believe", "doubt")',
        'maximize claim - 3 if reply == "believe" else 4 if die >= claim else -2',
      ),
      "A secret that only one side sees. Best play then bluffs, and says how often",
    ],
    [
      lines(
        "hidden choose mine in 1..2",
        "oppose guess in 1..2",
        "maximize mine * (mine != guess)",
      ),
      "A hidden choice, so that both sides choose at once",
    ],
    [
      lines(
        "hand = 3d6",
        'choose kept "Keep which?" in subsets(hand)',
        "hand = pool(kept, (3 - len(kept))d6)",
        "maximize matches(hand) == 3",
      ),
      "Choose some of the dice",
    ],
    [
      lines(
        "turn = 0",
        "repeat:",
        "    die = d6",
        "    turn = 0 if die == 1 else turn + die",
        "    if die == 1 or turn >= 50: break",
        '    choose move in ("roll", "hold")',
        'until move == "hold"',
        "maximize turn",
      ),
      "Type a rule of thumb above the chart, to compare it with best play",
      { move: "hold when turn >= 20, else roll" },
    ],
  ],
};
