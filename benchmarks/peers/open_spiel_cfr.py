"""Runs OpenSpiel's CFR+, in C++, on the named game until its gap is 1e-3, and prints the seconds.

The gap is NashConv: what both best replies gain together. The time to measure it is left out.
"""

import sys
import time

import pyspiel

game = pyspiel.load_game(sys.argv[1])
solver, seconds, gap = pyspiel.CFRPlusSolver(game), 0.0, 1.0
while gap > 1e-3:
    start = time.perf_counter()
    for _ in range(10):
        solver.evaluate_and_update_policy()
    seconds += time.perf_counter() - start
    gap = pyspiel.nash_conv(game, solver.average_policy())
print(seconds)
