"""The CSV ends with the "at least" figures and the means that a report shows."""

import csv

from support import cli


def rows(*words):
    return list(csv.DictReader(cli(*words, "--csv").stdout.splitlines()))


def test_each_output_has_its_own_figures_and_text_has_none():
    found = rows("odds", "output d4; output d{'a', 'b'}")
    assert list(found[0]) == ["output", "value", "probability", "fraction", "at_least", "mean"]
    assert [each["at_least"] for each in found] == ["1.0", "0.75", "0.5", "0.25", "", ""]
    assert [each["mean"] for each in found] == ["2.5"] * 4 + [""] * 2


def test_at_least_counts_the_results_that_are_not_listed():
    *_, last = rows("odds", "d2!", "--tolerance", "0.01")
    assert float(last["at_least"]) == 2 * float(last["probability"])


def test_a_simulation_gives_the_figures_of_its_trials():
    ones, twos = rows("sim", "d2", "-n", "100", "--seed", "1")
    assert (ones["at_least"], twos["at_least"]) == ("1.0", twos["share"])
    assert float(ones["mean"]) == (100 + int(twos["count"])) / 100
