"""The AnyDice dialect works on the command line, explains its errors and keeps to limits."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli, cli_json

import rollin

DIALECT = ("--dialect", "anydice")


def refusal(source, **options):
    with pytest.raises(rollin.RollinError) as caught:
        rollin.odds(source, **{"dialect": "anydice"} | options)
    return caught.value


@pytest.mark.parametrize("name", ["program.txt", "program", "program.dice"])
def test_a_file_of_any_name_is_read_as_windows_saves_it(tmp_path, name):
    (file := tmp_path / name).write_bytes(b"\xef\xbb\xbf\\ A title \\\r\n\r\n\toutput 2d6\r\n")
    (output,) = cli_json("odds", file, *DIALECT)["outputs"]
    assert (output["name"], output["mean"]) == ("output 1", 7)


def test_every_form_of_report_has_outputs_that_are_empty_or_share_a_name(tmp_path):
    source = 'output d2 named "a" output d{} named "b" output 5 named "a"'
    outputs = cli_json("odds", source, *DIALECT)["outputs"]
    assert [(each["name"], len(each["outcomes"])) for each in outputs] == [
        ("a", 2),
        ("b", 0),
        ("a", 1),
    ]
    assert "b: no results" in cli("odds", source, *DIALECT, "--plot", tmp_path / "a.svg").stdout
    assert cli("odds", source, *DIALECT, "--csv").stdout.splitlines()[-1] == "a,5,1.0,1,1.0,5.0"
    assert "no results" in cli("odds", "output d{}", *DIALECT).stdout


def test_real_rolls_are_tested_against_a_lone_output():
    assert rollin.fit("output d2", [1, 2] * 9, dialect="anydice").verdict == "consistent"
    with pytest.raises(rollin.InputError, match="several outputs"):
        rollin.fit("output d2 output d3", [1], dialect="anydice")


@pytest.mark.parametrize("verb", ["roll", "sim", "best", "play"])
def test_a_verb_that_cannot_apply_says_so(verb):
    done = cli(verb, "output 2d6", *DIALECT)
    assert (done.returncode, "has only exact odds" in done.stderr) == (2, True)


@pytest.mark.parametrize("dialect", [None, "roll20"])
@pytest.mark.parametrize(
    "source",
    ["output [highest 3 of 4d6]", "X: d6\noutput X", "output 1@2d20", "function: f X { result: X"],
)
def test_anydice_in_another_dialect_gets_a_hint(source, dialect):
    assert "--dialect anydice" in refusal(source, dialect=dialect).hint


def test_a_mistake_in_rollins_own_notation_gets_no_hint_about_anydice():
    assert "anydice" not in str(refusal("money = 3\noutput monye", dialect=None))


@pytest.mark.parametrize(
    ("source", "underlined", "hint"),
    [
        ("if d6 > 3 { output 1 }", "d6 > 3", "X:n"),
        (
            "function: f X { if X = 1 { result: 1 } } output [f d6]",
            "X = 1",
            "no type, X stays dice",
        ),
        ("function: f X:s { if X { result: 1 } } output [f 2d6]", "X", "1@S"),
        ("function: f X:d { loop I over X { } } output [f 2d6]", "X", "X:s"),
        ("function: f X:i { }", "i", ":s for each sorted roll"),
        ("output d2@3d6", "d2@3d6", "X:n"),
        ("output {1..d6}", "1", "X:n"),
        ("output [higest 1 of 2d6]", "[higest 1 of 2d6]", "[highest X of X]"),
        ("output [f] function: f { result: 1 }", "[f]", "above"),
        ("output Y", "Y", "Y: 2d6"),
        ("output 2D6", "6", "small letter"),
        ("X1: 3", "1", "no digits"),
        ("x: 3", "x", "capitals"),
        ("X = 3", "=", "colon"),
        ("output 1 == 1", "=", "one ="),
        ("output 4d6kh3", "kh", "[highest 3 of 4d6]"),
        ("output (1 + 2", "(", "add a ')'"),
        ("output 1 \\ note", "\\", "backslash"),
        ("function: f { output 1 }", "output", "result:"),
        ('set "explode dept" to 3', 'set "explode dept" to 3', "explode depth"),
        ('output legacy "4d6h3"', "legacy", "today's notation"),
    ],
)
def test_an_error_has_a_place_and_a_hint(source, underlined, hint):
    error = refusal(source)
    assert (error.place.text, hint in error.hint) == (underlined, True), error


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "output 999d999",
        "output d999999999",
        "output 9^9^9^9^9",
        "output {1..999999999}",
        "output {{1..999}:999}",
        "output d999 * d999 * d999",
        "output [highest 400 of 900d900]",
        "output {2, 5, 400}@900d900",
        "function: f R:s { result: 1@R } output [f 99d99]",
        "function: f A:n B:n C:n { result: A * B + C } output [f d999 d999 d999]",
        "X: 2 loop A over {1..99} { X: X * X } output X",
        "X: 1 S: {1..999} loop A over S { loop B over S { loop C over S { X: X + X } } } output X",
        'set "maximum function depth" to 9999 function: f { result: [f] } output [f]',
        'set "explode depth" to 999999999 output [explode d6]',
        "loop A over {1..999} { loop B over {1..999} { output 1 } }",
        "S: {1..999} loop I over S { X: " + "S@S+" * 230 + "1 } output X",
        "X: 1 loop I over {1..999} { X: X + X } output d6 + X > 1",
        "output " + "(" * 400,
        "output " + "-" * 900 + "1",
    ],
)
def test_the_tight_limits_refuse_what_is_too_large(source):
    assert isinstance(refusal(source, limits=rollin.Limits.tight()), rollin.LimitError)


PIECES = """output named "[X]" function : result if else loop over set to f X Y d n s { } [ ] ( ) ,
.. @ # ! + - * / ^ = < & | 0 1 2 6 \\ highest of explode"""
SEEDS = [
    "function : f X : s Y : n { loop Y over X { if Y < 2 { result : d Y } } "
    "result : # X } output [ f 2 d 6 1 ]",
    'X : { 1 .. 2 : 2 , d 2 } output X @ - 2 d X ^ ! 0 / [ highest 1 of d { } ] named "[X]"',
]


@settings(max_examples=400)
@given(
    st.sampled_from(SEEDS),
    st.lists(
        st.tuples(st.integers(0, 45), st.integers(0, 2), st.sampled_from(PIECES.split())),
        max_size=3,
    ),
)
def test_a_mangled_program_gives_odds_or_a_rollin_error(seed, edits):
    words = seed.split()
    for at, removed, piece in edits:
        words[at : at + removed] = [piece]
    with suppress(rollin.RollinError):
        for each in rollin.odds(
            " ".join(words), dialect="anydice", limits=rollin.Limits.tight()
        ).values():
            assert sum(each.weights) == each.total or not each.values
