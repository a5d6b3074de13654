"""The `odds` and `sim` verbs: text, JSON, CSV, comparisons and sweeps."""

import csv
import io
import os
import subprocess
import sys

import pytest
from support import EXAMPLES, HANDOUT_TABLE, cli, cli_json

from rollin import InputError
from rollin.render.files import write_whole

ATTACK = "d20 + bonus >= ac"


def test_the_json_of_odds_has_floats_and_exact_fractions():
    report = cli_json("odds", "d2 / 2")
    assert report["outcomes"] == [
        {"value": "1/2", "probability": 0.5, "fraction": "1/2"},
        {"value": 1, "probability": 0.5, "fraction": "1/2"},
    ]
    figures = [report[key] for key in ("mean", "mean_fraction", "unlisted", "never_ends")]
    assert figures == [0.75, "3/4", 0, 0]
    ruin = cli_json("odds", "Rollin9")
    assert (ruin["mean"], ruin["mean_fraction"]) == (33.44493313, None)
    assert 0 < ruin["unlisted"] <= 1e-12


def test_the_json_of_a_simulation_is_the_handouts_table():
    report = cli_json("sim", "d6, d6", "-n", "1,000", "--rng", "msvc", "--seed", 11)
    assert [each["count"] for each in report["outcomes"]] == HANDOUT_TABLE
    assert report["outcomes"][1]["value"] == [1, 2]
    assert [report[key] for key in ("trials", "rng", "seed", "mean")] == [1000, "msvc", 11, None]


def test_a_figure_too_large_for_a_float_is_null_in_json_and_shown_in_text():
    for verb in ("odds", "sim"):
        assert cli_json(verb, "d6 * 10**400")["mean"] is None
        assert "e+400" in cli(verb, "d6 * 10**400").stdout


def test_a_true_or_false_question_is_one_line():
    assert (
        cli("odds", "d20 >= 15").stdout == "roll 1d20, check that it is at least 15: 30% (3/10)\n"
    )


def test_a_long_table_is_folded_unless_all_is_asked_for():
    folded = cli("odds", "100d6").stdout
    assert len(folded.splitlines()) < 55
    assert "<= " in folded
    assert f"1/{6**100}" in cli("odds", "100d6", "--all", "--fractions").stdout


def test_a_refusal_gives_the_command_that_estimates():
    done = cli("odds", "(n)d10000 + 1", "--set", "n=10000")
    assert "rollin sim '(n)d10000 + 1' --set n=10000" in done.stderr.replace('"', "'")
    assert done.returncode == 2


def test_a_comparison_gives_the_chances_to_win_tie_and_lose():
    (contest,) = cli_json("odds", "2d6", "--vs", "1d12")["contests"]
    assert [contest[f"{key}_fraction"] for key in ("wins", "ties", "loses")] == [
        "1/2",
        "1/12",
        "5/12",
    ]
    shown = cli("odds", "2d6", "--vs", "1d12", "--vs", "d6! + x", "--set", "x=1").stdout
    assert "A beats B 50% (1/2)" in shown
    assert "C: mean 26/5" in shown
    unquoted = cli("odds", "2d6", "+", "3", "--vs", "1d12", "-", "3", "--all").stdout
    assert unquoted.startswith("A: 2d6 + 3\nB: 1d12 - 3\n")


def test_a_sweep_has_a_figure_for_each_combination_of_settings():
    points = cli_json("odds", ATTACK, "--set", "ac=10..12", "--set", "bonus=-1..0")["sweep"]
    assert [point["mean"] for point in points] == [0.5, 0.55, 0.45, 0.5, 0.4, 0.45]
    assert points[1]["params"] == {"ac": 10, "bonus": 0}
    rows = cli("sim", ATTACK, "--set", "ac=1..2", "--set", "bonus=1", "-n", 100).stdout.splitlines()
    assert [row.split()[:2] for row in rows[-2:]] == [["1", "100%"], ["2", "100%"]]


def test_a_simulation_is_tested_against_the_exact_odds():
    arguments = ("sim", EXAMPLES / "craps.dice", "--vs-exact", "-n", 10_000, "--seed", 1)
    assert "4,929.3" in cli(*arguments).stdout
    assert cli_json(*arguments)["fit"]["degrees_of_freedom"] == 1
    # Windows' rand() % 30000 really is loaded: the first 2,768 faces come twice as often.
    biased = cli("sim", "d30000 <= 2768", "--rng", "msvc", "--seed", 1, "--vs-exact", "-n", 5000)
    assert "do not fit" in biased.stdout.replace("\n  ", " ")


@pytest.mark.slow
@pytest.mark.parametrize("width", [60, 120])
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_reports_fit_the_terminal(width, encoding):
    environment = os.environ | {"COLUMNS": str(width), "PYTHONIOENCODING": encoding}
    for arguments in (
        ["odds", "Rollin9"],
        ["odds", ATTACK, "--set", "ac=9..11", "--set", "bonus=0..15"],
    ):
        shown = cli(*arguments, env=environment).stdout
        assert max(map(len, shown.splitlines())) <= width
        assert "\\u" not in shown


def test_a_pipe_gets_utf8_whatever_the_code_page():
    done = cli('say "a → b"', env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.stdout == "a → b\n"


def test_a_files_name_cannot_drive_the_terminal(tmp_path):
    (file := tmp_path / "a\x1b[2J.dice").write_text("d2")
    for options in (["--csv"], [], ["--json"]):
        assert (
            "\x1b"
            not in cli(
                "odds", file, "--vs", "d4", *options, env=os.environ | {"FORCE_COLOR": "1"}
            ).stdout
        )
    cli("odds", file, "--vs", "d4", "--csv", tmp_path / "out.csv")
    assert "\x1b" not in (tmp_path / "out.csv").read_text()


def test_the_all_and_fractions_options_apply_to_each_kind_of_report():
    assert "With n = 3:" in cli("odds", "d(n)", "--set", "n=2..3", "--all").stdout
    assert "false" in cli("odds", "d6 > 2", "--all").stdout
    assert " 1/4" in cli("sim", "d4", "--vs-exact", "--fractions", "--seed", 1).stdout
    assert " 2/7 " in cli("sim", "d2", "-n", 7, "--fractions", "--rng", "glibc", "--seed", 1).stdout


@pytest.mark.slow
def test_a_sweep_shows_a_range_where_no_digit_is_proven():
    walk = "x = start\nn = 0\nwhile x > 0: x += 2*d2 - 3; n += 1\nresult "
    sure = cli("odds", walk + "true", "--set", "start=20..21").stdout
    assert [row.split()[1] for row in sure.splitlines()[-2:]] == ["100%", "100%"]
    assert "at least" in cli("odds", walk + "n", "--set", "start=2..2").stdout


def test_csv_has_the_range_of_a_chance_that_is_not_exact():
    rows = list(csv.DictReader(io.StringIO(cli("odds", "d6! > d6!", "--csv").stdout)))
    assert float(rows[1]["low"]) <= 3 / 7 <= float(rows[1]["high"]) < 3 / 7 + 1e-12


def test_csv_text_cannot_become_a_formula():
    source = 'x = d4; "=1+1" if x == 1 else " @SUM(A1)" if x == 2 else "a,\\"b" if x == 3 else -5'
    rows = list(csv.reader(io.StringIO(cli("odds", "--csv", source).stdout)))
    assert [row[0] for row in rows] == ["value", "-5", "'=1+1", "' @SUM(A1)", 'a,"b']
    assert rows[1] == ["-5", "0.25", "1/4"]


def test_csv_can_go_to_a_file_and_warns_of_unlisted_results(tmp_path):
    cli("sim", "d1 + x", "--set", "x=1..2", "-n", 5, "--csv", tmp_path / "out.csv")
    rows = [row[:3] for row in csv.reader((tmp_path / "out.csv").read_text().splitlines())]
    assert rows == [["x", "value", "count"], ["1", "2", "5"], ["2", "3", "5"]]
    assert "unlisted" in cli("odds", "d6!", "--csv").stderr


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    resource = pytest.importorskip("resource")
    file = tmp_path / "out.csv"
    file.write_text("old")
    small = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))  # noqa: E731
    done = cli("odds", "100d6", "--csv", file, preexec_fn=small)
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]
    with pytest.raises(InputError):
        write_whole(tmp_path, b"a folder is in the way")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["odds", "d6", "--set", "x=1..3"], "no setting called 'x'"),
        (["odds", "d(x)", "--set", "x=3..1"], "not a range"),
        (["odds", "d(x)", "--set", "x=1..1e30"], "at most 10,000"),
        (["odds", "d6", "--tolerance", "2"], "tolerance"),
        (["odds", "d6", "--plot", "out.gif"], ".png, .svg or .pdf"),
        (["sim", "d6", "-n", "1e12", "--csv", "no/such/out.csv"], "no such folder"),
        (["sim", "d6", "--json", "--csv"], "choose one"),
        (["odds", "d6", "--title", "Paladin"], "No such option"),
        (["odds", "d6", "--plot", "a.png", "--plot", "a.svg"], "given twice"),
        (["odds", "Rollin4", "--dialect", "avrae"], "nothing to do"),
        (["check", "Rollin4", "--points", "5", "--", "true"], "--gradescope"),
        (["sim", "combinations", "--set", "rolls=5"], "no result"),
    ],
)
def test_bad_input_exits_with_status_2_and_says_why(arguments, cause):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("library", "option", "extra"),
    [
        ("matplotlib", "--plot=out.png", "plot"),
        ("distributed", "--scheduler=127.0.0.1:1", "cluster"),
    ],
)
def test_a_missing_extra_names_the_install_command(library, option, extra):
    script = (
        f"import sys; sys.modules['{library}'] = None; from rollin.cli.main import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "sim", "d6", option], capture_output=True, text=True
    )
    assert (done.returncode, f'pip install ".[{extra}]"' in done.stderr) == (2, True)


@pytest.mark.parametrize("verb", ["odds", "sim"])
def test_a_table_names_the_variable_that_is_the_result(verb):
    assert "result (rolls) " in cli(verb, "rolls = d4; result rolls").stdout
    assert "result (" not in cli(verb, "rolls = d4; result rolls + 1").stdout
