"""Pictures and notebooks show the right figures."""

import xml.etree.ElementTree as ET
from statistics import NormalDist

import nbformat
import pytest
from nbclient import NotebookClient
from support import cli

import rollin


def test_bars_show_the_chances():
    picture = rollin.odds("2d4").plot()
    (axes,) = picture.axes
    assert [bar.get_height() * 16 for bar in axes.patches] == [1, 2, 3, 4, 3, 2, 1]
    assert (picture.get_suptitle(), axes.get_xlabel(), axes.get_ylabel()) == (
        "2d4",
        "result",
        "chance",
    )


@pytest.mark.parametrize(
    "source", ["d6 + 10**20", "d6 + 10**400", "1 + d6 / 10**30", "d6 / 10**400"]
)
def test_results_that_floats_cannot_tell_apart_still_get_their_bars(source):
    (axes,) = rollin.odds(source).plot().axes
    assert [bar.get_x() + 0.4 for bar in axes.patches] == pytest.approx(range(6))
    assert len({label.get_text() for label in axes.get_xticklabels()}) == 6


def test_a_sweep_can_be_drawn_as_at_least_curves(tmp_path):
    file = tmp_path / "a.svg"
    assert cli("odds", "6d6kh(k)", "--set", "k=1..6", "--at-least", "--plot", file).returncode == 0
    assert all(text in file.read_text() for text in ("at least this result", "k=1", "k=6"))


def test_at_least_curves_are_overlaid():
    (axes,) = rollin.odds("d4").plot(rollin.odds("d2 + 1"), at_least=True).axes
    assert [list(line.get_ydata()) for line in axes.lines] == [[1, 0.75, 0.5, 0.25], [1, 1, 0.5, 0]]
    assert [text.get_text() for text in axes.get_legend().texts] == ["d4", "d2 + 1"]


def test_pairs_are_a_heat_map():
    simulation = rollin.simulate("d6, d6", 1000, rng="msvc", seed=11)
    grid = simulation.plot().axes[0].images[0].get_array()
    assert (grid.shape, grid[0, 1], grid[1, 0]) == ((6, 6), 0.043, 0.024)


def test_trials_have_intervals_on_the_exact_bars():
    simulation = rollin.simulate("d4", 100, seed=1)
    (axes,) = simulation.plot(rollin.odds("d4")).axes
    assert [bar.get_height() for bar in axes.patches] == [0.25] * 4
    drawn = [end for segment in axes.collections[0].get_segments() for end in segment[:, 1]]
    assert drawn == pytest.approx([end for each in simulation for end in (each.low, each.high)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "start", "arguments"),
    [
        ("a.png", b"\x89PNG", ["sim", "d(n)", "--set", "n=2..6", "-n", 100]),
        ("a.PDF", b"%PDF", ["odds", "d(n) > m", "--set", "n=2..6", "--set", "m=1..2"]),
    ],
)
def test_a_plot_is_saved_in_the_format_that_its_suffix_names(tmp_path, name, start, arguments):
    assert cli(*arguments, "--plot", tmp_path / name).returncode == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_text_stays_text_in_svg_and_html(tmp_path):
    odds = rollin.odds(r'"--><script>$\\frac$" if d2 == 1 else "$5 or $6"')
    odds.plot().save(tmp_path / "a.svg")
    assert not [each for each in ET.parse(tmp_path / "a.svg").iter() if "script" in each.tag]
    assert "<script>" not in odds._repr_html_()
    assert "&lt;script&gt;" in odds._repr_html_()


@pytest.mark.slow
def test_a_real_notebook_shows_each_kind_of_result():
    cells = [
        "import pandas, rollin; odds = rollin.odds('2d6'); odds",
        "rollin.simulate('2d6', 100, seed=1)",
        "odds.plot()",
        "rollin.roll('d20', dice=[20])",
        "rollin.fit('d6', [1, 2, 3] * 20)",
        "rollin.simulate('Rollin9', 100, track='money', running=True)",
        "frame = pandas.DataFrame(odds); print(list(frame), frame.fraction[5])",
        "frame = pandas.DataFrame(rollin.simulate('d1', 9)); print(frame['count'].tolist())",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=120).execute()
    outputs = (cell.outputs[0] for cell in notebook.cells)
    odds, simulation, picture, roll, fit, track, frame, counts = outputs
    assert "not consistent" in fit.data["text/html"]
    assert all(each in track.data["text/html"] for each in ("still going", "mean so far"))
    assert "<td>16.667%</td>" in odds.data["text/html"]
    assert "width:240.0px" in simulation.data["text/html"]
    assert "image/png" in picture.data
    assert "**natural 20**" in roll.data["text/markdown"]
    assert (frame.text, counts.text) == ("['value', 'probability', 'fraction'] 1/6\n", "[9]\n")


def test_a_sweep_draws_a_mean_that_has_only_a_lower_bound(tmp_path):
    source = "n = 0\nwhile d(k) == 1: n += 1\n2 ** n"
    cli("odds", source, "--set", "k=3..5", "--plot", tmp_path / "sweep.svg")
    assert "a triangle is 'at least'" in (tmp_path / "sweep.svg").read_text()


def tallest_bars(picture):
    return [max(bar.get_height() for bar in axes.patches) for axes in picture.axes]


def test_whole_numbers_with_different_spacing_are_chances_on_one_scale():
    picture = rollin.odds("output 4d6\noutput 2*2d6").plot()
    assert tallest_bars(picture) == pytest.approx([146 / 1296, 1 / 6])
    assert len({(each.get_xlim(), each.get_ylim()) for each in picture.axes}) == 1


def test_averages_get_a_panel_of_bars_each_under_its_normal_curve():
    source = 'for n in (1, 2, 5, 30): output (n)d6 / n named "of {n}"'
    picture = rollin.odds(source).plot(normal=True)
    assert [each.get_title() for each in picture.axes] == ["of 1", "of 2", "of 5", "of 30"]
    assert tallest_bars(picture)[:3] == pytest.approx([1 / 6, 1 / 6, 780 / 7776])
    assert len({each.get_xlim() for each in picture.axes}) == 1
    (curve,) = picture.axes[3].lines
    assert max(curve.get_ydata()) == pytest.approx(tallest_bars(picture)[3], rel=0.01)


def test_too_many_for_panels_are_still_chances():
    (axes,) = rollin.odds("for n in 1..13: output n * d6").plot().axes
    assert [max(line.get_ydata()) for line in axes.lines] == pytest.approx([1 / 6] * 13)


@pytest.mark.parametrize("other", ["7", "d6 / d6", "d6 + 10**20", "d6!", "d1000 * d3"])
def test_any_numbers_can_have_a_panel(other):
    picture = rollin.odds(f"output d6\noutput 2 * d6\noutput {other}").plot(normal=True)
    assert len(picture.axes) == 3
    assert picture.encoded("svg")


@pytest.mark.parametrize("rolls", [[1, 2], [1, 2, 3, 4, 5] * 8 + [6] * 19])
def test_counts_have_whole_ticks(rolls):
    (axes,) = rollin.fit("d6", rolls).plot().axes
    assert all(tick % 1 == 0 for tick in axes.get_yticks())


def test_the_normal_curve_has_the_same_mean_and_deviation():
    (axes,) = rollin.odds("2 * 3d6").plot(normal=True).axes
    (curve,), normal = axes.lines, NormalDist(21, 35**0.5)
    assert curve.get_ydata() == pytest.approx([2 * normal.pdf(x) for x in curve.get_xdata()])


def test_paths_are_drawn_over_their_band_and_above_the_runs_still_going():
    found = rollin.simulate("Rollin9", 500, seed=1, track="money")
    money, going = found.plot().axes
    assert list(money.lines[0].get_ydata()) == found.track.paths[0]
    assert list(going.lines[0].get_ydata()) == [float(e.running) for e in found.track.moments]
    roll = rollin.roll("Rollin9", seed=1, track="money")
    assert list(roll.plot().axes[0].lines[0].get_ydata()) == roll.track
