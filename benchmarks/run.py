"""Runs every benchmark, and prints the tables of docs/performance.md."""

import best
import forms
import odds
import pools
import rolling
import rules
import seeds
import simulation
import spellings

if __name__ == "__main__":
    for benchmark in (rolling, simulation, odds, pools, best, rules, forms, spellings, seeds):
        benchmark.main()
