"""A person plays a game against its best strategy.

No game is kept running. A `Playthrough` plays the same dice and the same picks again, and stops at
the first choice that has no pick yet. So a move is undone by leaving it off the list.
"""
