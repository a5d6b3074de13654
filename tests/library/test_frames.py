"""Every result is a tidy pandas frame."""

from collections import UserDict
from fractions import Fraction

import pandas
import pytest

from rollin.api.frames import Framed, with_named


class Plain(Framed):
    def rows(self):
        half = Fraction(1, 2)
        named = {"class": (1, 2), "to hit": 3, "mean": "x"}
        yield with_named({"n": 1}, named, {"mean": half, "mean_fraction": half})
        yield {"n": 2, "mean": Fraction(3), "late": 0.25}


class Mapped(Framed, UserDict):
    rows = Plain.rows


@pytest.mark.parametrize("result", [Plain(), Mapped(key=1)])
def test_rows_become_a_frame_whatever_their_columns_are_called(result):
    frame = pandas.DataFrame(result)
    assert list(frame) == ["n", "class", "to hit", "mean (2)", "mean", "mean_fraction", "late"]
    assert frame.iloc[0].tolist()[:6] == [1, (1, 2), 3, "x", 0.5, Fraction(1, 2)]
    assert [frame[name].dtype.kind for name in ("n", "to hit", "mean", "late")] == list("ifff")
    assert type(frame["mean_fraction"][0]) is Fraction
