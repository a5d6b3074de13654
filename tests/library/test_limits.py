"""Limits hold. The clock here is a fake that moves on each look, so that no test is timed."""

import itertools
import time
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from oracles import compiles, counted
from support import block

import rollin
from rollin.api.studies import Study

TIGHT = rollin.Limits.tight()


@pytest.fixture
def looks(monkeypatch):
    """Each look at the clock takes a millisecond."""
    ticks = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) / 1000)
    return ticks


@pytest.mark.parametrize(
    "source",
    [
        "p=1000d6;x=0\nfor i in 1..3000: x+=count(p/7+p/11>i)\nx",
        'p=1000d6;x=0\nfor i in 1..3000: x+=count(p%7==i)\n"{x}"',
        "p=1000d6;x=0\nfor i in 1..3000: x+=matches(p)\nx",
        "p=500d6;q=500d6\ncount(p in q)",
        "a=d2,d2,d2,d2;b=a,a,a,a;c=b,b,b,b;e=c,c,c,c\nfor i in 1..999: x=e==e\nx",
    ],
)
@pytest.mark.parametrize("verb", [rollin.roll, rollin.simulate])
def test_each_die_that_is_looked_at_is_charged(verb, source):
    with pytest.raises(rollin.LimitError, match="steps in a run"):
        verb(source, limits=TIGHT)


@pytest.mark.parametrize("question", ["count(p > 2)", "max(p)", "matches(p) + p"])
@pytest.mark.parametrize("pool", ["3d6", "40d6"])
def test_the_kernel_refuses_what_the_roller_does(pool, question):
    source = block(f"""
        p = {pool}
        x = 0
        for i in 1..d9: x += {question}
        result x
    """)
    limits = rollin.Limits(work=int(pool[:-2]) * 8)
    assert compiles(source, limits=limits)
    refusal = counted(source, 50, True, limits=limits)
    assert refusal == counted(source, 50, False, limits=limits)
    assert "too long" in refusal


def test_a_pool_cannot_double_without_end():
    with pytest.raises(rollin.LimitError, match="too many dice"):
        rollin.roll("p = 2d6\nfor i in 1..40: p = pool(p, p)\np")


@pytest.mark.parametrize(
    "source", ["1/d100000", "1/(10**90+d9999)", "x=d9999;" + "+".join(["x/7"] * 240)], ids=len
)
def test_the_solver_looks_at_the_clock_for_each_outcome(looks, source):
    with pytest.raises(rollin.LimitError, match="1 seconds"):
        rollin.odds(source, limits=rollin.Limits(seconds=1))
    assert next(looks) < 1_100


def test_a_sum_with_very_many_denominators_is_bounded_instead():
    odds = rollin.odds("1/(10**90+d9999)")
    assert odds.mean == 1e-90
    assert odds.mean_bounds.low > Fraction(1, 10**90 + 5001)
    assert odds.mean_bounds.high < Fraction(1, 10**90 + 4999)


def test_a_long_keep_is_refused_from_its_early_pace(looks):
    with pytest.raises(rollin.LimitError, match="60 seconds"):
        rollin.odds("1000d20kh500")
    assert next(looks) < 3_000


@pytest.mark.parametrize(
    "job",
    [
        lambda limits: rollin.simulate("999d6", 10**9, limits=limits),
        lambda limits: rollin.roll("for i in 1..9999999: x = d6\nx", limits=limits),
        lambda limits: rollin.roll("for i in 1..99999: c = tally(2, d6)\nc[1]", limits=limits),
    ],
)
def test_a_lowered_limit_on_seconds_holds_for_rolls_and_trials(looks, job):
    with pytest.raises(rollin.LimitError, match="1 seconds"):
        job(rollin.Limits(seconds=1))


@pytest.mark.slow
def test_a_mixture_of_many_tables_is_merged_as_it_goes():
    tracemalloc.start()
    odds = rollin.odds("d(d1200)", limits=rollin.Limits(states=50_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert odds.mean == (Fraction(1201, 2) + 1) / 2
    assert peak < 25 * 2**20  # All 720,600 rows at once take over 40 MB.


@pytest.mark.parametrize(
    "call",
    [
        lambda: rollin.odds("d6", limits=rollin.Limits(seconds=None)),
        lambda: rollin.roll("d6", limits=3),
        lambda: rollin.roll("d6", dice=3),
        lambda: rollin.roll("d6", params=[1]),
        lambda: rollin.roll("d6", dialect=3),
        lambda: rollin.odds("d6").plot(3),
        lambda: rollin.odds("d6").at_least(np.array([1, 2])),
        lambda: rollin.simulate("d6", 10).fit(3),
    ],
)
def test_an_argument_of_the_wrong_kind_is_an_input_error(call):
    with pytest.raises(rollin.InputError):
        call()


def test_a_lowered_time_limit_is_for_the_whole_of_a_sweep(looks):
    study = Study.typed(["(k)d6"], {"k": "1..3000"}, rollin.Limits(seconds=1), None)
    with pytest.raises(rollin.LimitError, match="1 seconds"):
        study.run(rollin.odds)


HUGE_GAMES = [
    "choose k in 1..2\n"
    "maximize sum(sum(sum(i*j*m*k for i in 1..999) for j in 1..999) for m in 1..999)",
    block("""
        a, b, c, e = [0] * 999, [0] * 999, [0] * 999, [0] * 999
        for turn in 1..9:
            choose i in 0..998
            a[i] += 1; b[i] += 2; c[i] += 3; e[i] += d2
        maximize a[0] + b[1] + c[2] + e[3]
    """),
    block("""
        choose k in 1..999
        choose j in 1..999
        choose i in 1..999
        maximize i * j % k
    """),
]


@pytest.mark.slow
@pytest.mark.parametrize("source", HUGE_GAMES, ids=len)
@pytest.mark.parametrize("verb", [rollin.best, rollin.roll, rollin.odds, rollin.simulate])
def test_the_tight_limits_hold_for_games(looks, verb, source):
    """Tracing is slow, so this allows an eighth of the `memory`, and an eighth of 240 MB."""
    rollin.best("choose k in 1..2; maximize k")  # The imports are not traced.
    tracemalloc.start()
    with pytest.raises(rollin.LimitError):
        verb(source, limits=TIGHT._replace(memory=TIGHT.memory // 8))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert next(looks) < 3_000
    assert peak < 30 * 10**6
