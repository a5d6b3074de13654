"""The forms that a report of `sim` or `odds` can take: text, JSON, CSV and a picture."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from rollin.api.plotting import plot_sweep
from rollin.api.studies import Study, Work
from rollin.cli import options
from rollin.cli.terminal import notice, print_json, progress_bar
from rollin.errors import InputError
from rollin.render import data, layout
from rollin.render.files import write_whole
from rollin.render.odds import Detail, cut_offs
from rollin.render.report import how_played, report_on
from rollin.render.sample import provenance
from rollin.render.sweep_data import sweep_csv, sweep_data
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample
from rollin.results.sweep import Sweep


def report_options(command: options.F) -> options.F:
    """The options that `Delivery` takes."""
    for option in (
        options.limits,
        click.option(
            "--normal", is_flag=True, help="Plot the normal curve of like mean and spread."
        ),
        click.option("--at-least", is_flag=True, help='Plot the chance of "at least" each result.'),
        click.option("--plot", metavar="FILE", type=Path, help="Draw a .png, .svg or .pdf."),
        click.option(
            "--csv", is_flag=False, flag_value="-", metavar="[FILE]", help="Report in CSV."
        ),
        options.as_json,
        click.option("--all", "every_row", is_flag=True, help="List every result; fold nothing."),
        click.option("--fractions", is_flag=True, help="Show exact chances as fractions."),
        options.dialect,
        options.rules,
        options.wishes,
        options.settings,
    ):
        command = option(command)
    return command


@dataclass
class Delivery:
    fractions: bool
    every_row: bool
    as_json: bool
    csv: str | None
    plot: Path | None
    at_least: bool = False
    normal: bool = False

    def prepare(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """Refuse now what would fail after a long run. Gives the words of the experiment."""
        if self.csv and self.csv != "-" and not words and not self.csv.lower().endswith(".csv"):
            words, self.csv = (self.csv,), "-"  # `rollin odds --csv 2d6`
        if self.as_json and self.csv == "-":
            raise InputError("choose one of --json and --csv", hint="or give --csv a file")
        if (self.at_least or self.normal) and not self.plot:
            option = "--at-least" if self.at_least else "--normal"
            raise InputError(f"{option} changes a picture", hint="add --plot FILE")
        if self.plot:
            from rollin.render.charts.picture import format_of

            format_of(self.plot)
        for file in (self.plot, self.csv):
            if file and not Path(file).parent.is_dir():
                raise InputError(f"cannot write {file}: there is no such folder")
        return words

    def deliver(self, sweep: Sweep, exact: Sequence[Distribution] = ()) -> None:
        if self.as_json:
            print_json(self._data(sweep, exact))
        elif self.csv == "-":
            click.echo(_csv(sweep, exact), nl=False)
            for note in _what_csv_leaves_out(sweep):
                notice(note)
        else:
            click.echo(
                layout.as_text(
                    report_on(sweep, Detail(self.fractions, self.every_row), exact), screen()
                )
            )
        for note in sweep.outputs_of.notices if sweep.outputs_of else ():
            notice(note)
        if self.csv and self.csv != "-":
            write_whole(Path(self.csv), _csv(sweep, exact).encode())
        if self.plot:
            plot_sweep(sweep, exact, self.at_least, self.normal).save(self.plot)

    def _data(self, sweep: Sweep, exact: Sequence[Distribution]) -> Any:
        results = sweep.points[0].results
        if sweep.names:
            return sweep_data(sweep)
        if sweep.outputs_of:
            return data.outputs_data(sweep.outputs_of, results, exact)
        if exact and isinstance(results[0], Sample):
            return data.fit_data(results[0], exact[0])
        return data.comparison_data(results)


def _csv(sweep: Sweep, exact: Sequence[Distribution]) -> str:
    return sweep_csv(sweep) if sweep.names else data.as_csv(sweep, exact)


def _what_csv_leaves_out(sweep: Sweep) -> list[str]:
    notes = ([provenance(r)] if isinstance(r, Sample) else cut_offs(r) for r in sweep.results)
    return [*dict.fromkeys(note for each in notes for note in each), *map(str, how_played(sweep))]


def screen() -> layout.Screen:
    unicode = bool("█▏".encode(sys.stdout.encoding, "ignore"))
    return layout.Screen(max(20, shutil.get_terminal_size((100, 24)).columns), unicode)


def run_with_progress(study: Study, output: Delivery, alone: Work, swept: Work) -> None:
    """One setting shows its own progress. A sweep counts its settings, and uses every core."""
    if not study.ranges:
        return study.run(alone)
    try:
        with progress_bar("settings") as advance:
            return study.run(swept, swept, advance)
    except KeyboardInterrupt:
        deliver_part(study, output)
        raise


def deliver_part(study: Study, output: Delivery) -> None:
    """Reports on the settings that were done before a Ctrl-C."""
    if study.points:
        output.deliver(study.sweep)
    notice(f"partial: stopped after {len(study.points):,} of the {study.size:,} settings")
