"""`use`: what it brings in, what it refuses, and that only a file can do it."""

import pickle
from fractions import Fraction

import pytest
from support import cli

import rollin
from rollin.api.experiment import read_experiment
from rollin.errors import RollinError
from rollin.limits import DEFAULT_LIMITS

RULES = "param ac = 15\nbonus = 2 + 3\ndef hit(): return d20 + bonus >= ac\n"
USE = 'use "rules.dice"\n'


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Saves the files in a folder that is not the current one, and gives the first one's path."""
    monkeypatch.chdir(tmp_path)

    def save(main, **others):
        for name, text in {"main": main, **others}.items():
            path = tmp_path / "game" / f"{name.replace('__', '/')}.dice"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return (tmp_path / "game/main.dice").relative_to(tmp_path)

    return save


def refusal(source, **options):
    with pytest.raises(RollinError) as caught:
        rollin.odds(rollin.parse(source, **options))
    return str(caught.value).replace("\\", "/")


def test_it_brings_functions_params_and_constants(files):
    main = files(USE + "hit() * bonus", rules=RULES)
    assert rollin.odds(main).mean == Fraction(11, 4)
    assert rollin.odds(main, params={"ac": 25}).mean == Fraction(1, 4)
    assert "2.75" in cli("odds", main, "--set", "ac=14..16").stdout
    assert "to work out hit()" in cli("roll", main, "--explain").stdout


def test_each_file_is_found_beside_its_user_and_a_diamond_is_no_clash(files):
    main = files(
        'use "lib/a.dice"; use "b.dice"\nuse "./b.dice"\na + b + base',
        lib__a='use "base.dice"\na = base * 10',
        b='use "lib/../lib/all.dice"\nb = base * 100',
        lib__all='use "base.dice"',
        lib__base="base = 2",
    )
    assert rollin.roll(main).result == 222


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_used_file_may_come_from_windows(files, encoding):
    main = files(USE + "bonus", rules=RULES.replace("\n", "\r\n").encode(encoding))
    assert rollin.roll(main).result == 5


def test_a_used_files_own_experiment_changes_nothing(files):
    demo = (
        "seed 1\nrng java\nx = d6\ny = x + 1\nz = hit()\ncard = draw(1, [1, 2])\ngiven x > 3\n"
        'say "hi"\nfor ac in 1..3: output hit()\ndef pick():\n  hidden h = d2\n'
        "  choose m in 0..1\n  return m + x\nmaximize pick()"
    )
    ending = "x = d100\nresult x + hit()"
    main = files(USE + ending, rules=RULES + demo)
    assert (rollin.parse(main).seed, rollin.parse(main).rng) == (None, None)
    for seed in range(10):
        assert rollin.roll(main, seed=seed).result == rollin.roll(RULES + ending, seed=seed).result


def test_a_used_function_may_read_its_users_names(files):
    main = files(USE + "level = 3\nf()", rules="def f(): return level\nfor level in 1..2: say f()")
    assert rollin.roll(main).result == 3


def test_each_file_keeps_its_dialect(files):
    rules = "def f(): return 3d6>3\n"
    main = files(USE + "f()", rules="dialect roll20\n" + rules)
    assert list(rollin.odds(main)) == list(rollin.odds("count(3d6 >= 3)"))
    assert "dialect default" in refusal(files("dialect roll20\n" + USE + "f()", rules=rules))
    assert rollin.roll(files("dialect roll20\n" + USE + "n", rules="dialect default\nn = 2")).result


@pytest.mark.parametrize(
    ("main", "rules", "words"),
    [
        ("1", "x = 1\ny = (", ["game/rules.dice, line 2"]),
        ("f()", 'def f(): return 1 - "a"', ["rules.dice, line 1", "from game/main.dice, line 2"]),
        (
            "f(d2 - 1)",
            "def g(x): return 1 / x\ndef f(x): return g(x)",
            ["by zero", "from game/rules.dice, line 2", "from game/main.dice, line 2"],
        ),
        ("1", 'use "main.dice"', ["use itself", "rules.dice, line 1", "main.dice, line 1"]),
        ("ac = 3\nac", RULES, ["two files define ac", "main.dice, line 2", "--set ac="]),
        ("def HIT(): return 1\n1", RULES, ["define hit()", "rules.dice, line 3"]),
        ("def max(a, b): return 0\nf()", "def f(): return max(1, 2)", ["Rollin's own max"]),
        ("x = 1\nf()", "x = d6\ndef f(): return x", ["x is not a constant", "line 1", "line 2"]),
        ("f()", "x = 1\nx += 1\ndef f(): return x", ["x is not a constant"]),
        ("x", "def f(): return d6\nx = f()", ["x is not a constant"]),
        ("hitt()", RULES, ["did you mean hit?"]),
        ("", RULES, ["nothing to roll"]),
        ("1", "", ["in game/rules.dice, there is nothing"]),
        ("1", b"x = '\xe9'", ["rules.dice is not UTF-8", "main.dice, line 1"]),
        ("1", "dialect anydice\noutput d6", ["AnyDice"]),
        ('use "rule.dice"\n1', RULES, ["no file game/rule.dice", "did you mean rules.dice?"]),
        ('use "folder.dice"\n1', RULES, ["is a folder"]),
        ('use "notes.txt"\n1', RULES, ["ends in .dice"]),
        ('use "/rules.dice"\n1', RULES, ["from beside this one"]),
        ('use "a\\rules.dice"\n1', RULES, ["write /"]),
        ("use rules.dice\n1", RULES, ['write use "rules.dice"']),
        ('if d2 == 1: use "rules.dice"\n1', RULES, ["inside a block"]),
    ],
)
def test_a_mistake_is_placed(files, main, rules, words):
    path = files(USE + main, rules=rules)
    (path.parent / "folder.dice").mkdir()
    said = refusal(path)
    assert all(each in said for each in words), said


def test_the_files_share_one_limit(files):
    main = files(USE + "#" * 600 + "\n1", rules=RULES + "#" * 600)
    assert "too long" in refusal(main, limits=rollin.Limits(source=1000))


def test_only_a_file_can_use_a_file(files):
    main = files(USE + "param w() = d6\nchoose m in 0..1\nmaximize m + w()", rules=RULES)
    line, told = 'use "game/rules.dice"', "only a file can use a file"
    assert told in refusal(line + "\nhit()")
    assert told in refusal(main, params={"w": USE + "1"})
    assert told in refusal(main, rules={"m": USE + "1"})
    assert told in cli("odds", line + "; 1").stderr
    with pytest.raises(RollinError, match=told):
        read_experiment(USE + "1", str(main), None, DEFAULT_LIMITS, {}, {})


@pytest.mark.parametrize(
    "source", ["use = 2\nuse += 1\nuse", "use = 4; use -1", "def use(x): return x\nuse(3)"]
)
def test_use_is_still_a_name(source):
    assert rollin.roll(source).result == 3


def test_the_text_travels_with_the_experiment(files):
    main = files(USE + "n = 0\nfor i in 1..2: n += hit()\nresult n", rules=RULES)
    experiment = rollin.parse(main)
    main.with_name("rules.dice").unlink()
    for again in (
        pickle.loads(pickle.dumps(experiment)),
        experiment.with_params({"ac": 15}),
        pickle.loads(pickle.dumps(experiment.tracking("n"))),
        rollin.parse(experiment, limits=rollin.Limits(dice=50)),
    ):
        assert rollin.odds(again.with_params({"ac": 16})).mean == 1


def test_a_changed_file_is_a_new_game(files):
    for sides in (4, 8):
        main = files(USE + "choose m in 0..1\nmaximize m * f()", rules=f"def f(): return d{sides}")
        assert rollin.best(main).value == Fraction(sides + 1, 2)


def test_a_rule_or_a_setting_may_call_a_used_function(files):
    rules = "def one(): return 1\ndef twice(r()): return r() + r()"
    main = files(USE + "param w() = 0\nchoose m in 0..1\nminimize m + w()", rules=rules)
    assert rollin.odds(main, params={"w": "twice(d6)"}, rules={"m": "one()"}).mean == 8


def test_a_heading_names_the_used_file(files):
    rules = "def pick():\n  x = d6\n  choose keep in 0..1\n  return x if keep else d6"
    main = files(USE + "a = pick()\nb = pick()\nmaximize a + b", rules=rules)
    assert "rules.dice, in `a = pick()` on line 2" in cli("best", main).stdout


def test_a_lab_may_use_a_file(files, tmp_path):
    rules = "def throw(die()): return die() + die()\ndef other(x):\n  if x: return 1\n  return 2"
    main = files(USE + 'say "Total: {throw(d6)}"', rules=rules)
    for sides, code in ((6, 0), (5, 1)):
        die = f"random.randint(1, {sides})"
        (tmp_path / "mine.py").write_text(f'import random\nprint("Total:", {die} + {die})')
        done = cli("check", main, "mine.py")
        assert done.returncode == code, done.stdout + done.stderr
        assert "untested" not in done.stdout
