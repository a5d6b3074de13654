"""Answers the page's requests, one at a time."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from rollin.api.experiment import Experiment
from rollin.api.fitting import one_result
from rollin.api.optimizing import Best, best
from rollin.api.outputs import Outputs
from rollin.api.parsing import syntax_of
from rollin.api.rolling import Seed, seeded_generator
from rollin.api.runnable import has_only_rules, is_game, runnable
from rollin.api.simulating import Simulation, simulate
from rollin.api.solving import Odds, odds, odds_within
from rollin.api.studies import Study, alone
from rollin.api.wishes import read_wishes
from rollin.errors import InputError, RollinError
from rollin.grading.running.notebooks import code_of_notebook
from rollin.limits import Limits
from rollin.page import answers
from rollin.page.controls import controls_of, offers
from rollin.page.protocol import AnswerData, ProblemData, RequestData, Update
from rollin.page.readings import other_reading, reading_of
from rollin.page.real_rolls import on_real_rolls
from rollin.page.rolling import rolled
from rollin.page.saving import Controls, dice_file
from rollin.page.unasked import small_budget
from rollin.page.wording import offering_longer, reworded, reworded_verdict, rule_at_fault
from rollin.render.odds import Detail
from rollin.render.strategy import strategy_csv
from rollin.results.about import About, params_text
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample
from rollin.results.sweep import Sweep
from rollin.values import read_number, read_whole

LIMITS = Limits(output=1_000_000, outcomes=200_000, megabytes=64, memory=1_000)
"""A page has less memory than a process, and must lay out what is said."""
_MOST_ROWS, _MOST_FAILURES_NAMED = 120, 3
_ONE_SETTING = "Paths over time and the running mean need one setting: turn the sweep off for them."
_WORDS = re.compile(r"(?!(?<=\d)e[-+]?\d)[^\W\d_]", re.I)


class SupersededError(Exception):
    """The page no longer wants this answer."""


class Desk:
    """`tell` sends the page an update, in JSON. `is_wanted` lets the page's next request in."""

    def __init__(self, tell: Callable[[str], object], is_wanted: Callable[[], bool]) -> None:
        self._tell, self._is_wanted = tell, is_wanted
        # The latest odds, with what they answer. A change of view needs no new work.
        self._solved: tuple[object, Study | RollinError] | None = None
        self._beside: tuple[object, list[Distribution]] = None, []

    def answer(self, text: str) -> None:
        request: RequestData = json.loads(text)
        try:
            match request["verb"]:
                case "read":
                    self._read(request)
                case "odds":
                    self._show_odds(request, self._read(request))
                case "roll":
                    self._roll(request, self._read(request))
                case "sim":
                    self._simulate(request, self._read(request))
                case "fit":
                    self._fit(request, self._read(request))
                case "check":
                    self._check(request, self._read(request))
                case "csv":
                    self._send({"kind": "file", "text": self._csv(request, self._read(request))})
                case "save":
                    self._save(request)
                case "notebook":
                    self._send({"kind": "file", "text": code_of_notebook(request["pasted"])})
                case "compare":
                    if offer := other_reading(request["source"], LIMITS, self._pause):
                        self._send(offer)
        except RollinError as error:
            self._send(_problem(error, request))
        except SupersededError:
            pass

    def _send(self, update: Update) -> None:
        if update["kind"] == "checked":
            update = reworded_verdict(update)
        self._tell(json.dumps(_plain(update), allow_nan=False))

    def _pause(self, *_progress: int) -> None:
        if not self._is_wanted():
            raise SupersededError

    def _read(self, request: RequestData) -> Study:
        syntax = syntax_of(request["source"], request["dialect"], LIMITS)
        controls, offered = controls_of(syntax), offers(syntax)
        self._send({"kind": "controls", "controls": controls, "offers": offered})
        # A run asks its questions itself, and the person who plays it makes its choices.
        is_one_run = request["verb"] in ("roll", "check")
        asks_itself = is_one_run and not offered["choices"]  # A game is solved for its answers.
        names = [each["name"] for each in controls if each["kind"] != "ask" or not asks_itself]
        request["settings"] = _filled_in(request["settings"], names)
        request["rules"] = _filled_in(request["rules"], () if is_one_run else offered["choices"])
        request["track"] = request["track"] if request["track"] in offered["variables"] else ""
        for each in controls:
            typed = request["settings"].get(each["name"], "")
            if (
                each["kind"] == "value"
                and read_number(each["written"]) is not None
                and _WORDS.search(typed)
            ):
                hint = "give a number, a range such as 10..20, or a list such as 2,4,8"
                raise InputError(f"{each['name']} cannot be '{typed[:40]}'", hint=hint)
        study = _study(request, _limits(request))
        swept = [
            f"for each {name} in {request['settings'][name]}, from the first:"
            for name in study.ranges
        ]
        reading = "\n".join([*swept * (not is_one_run), study.experiments[0][0].reading])
        self._send({"kind": "reading", "reading": reading, "dialect": syntax.dialect.name})
        return study

    def _roll(self, request: RequestData, study: Study) -> None:
        experiment, _ = study.experiments[0]
        dice = seeded_generator(experiment, request["rng"] or None, _seed(request))
        game = best(experiment, progress=self._pause) if is_game(experiment) else None
        self._send(rolled(experiment, dice, request["answers"], game))

    def _save(self, request: RequestData) -> None:
        controls = Controls(
            request["settings"],
            request["dialect"],
            request["rng"],
            request["seed"],
            request["rules"],
        )
        text, note = dice_file(request["source"], controls, LIMITS)
        self._send({"kind": "file", "text": text, "note": note})

    def _check(self, request: RequestData, study: Study) -> None:
        from rollin.page.checking import checked  # Most visits never need the grader.

        self._send(checked(study.experiments[0][0], request["pasted"], request["rng"]))

    def _fit(self, request: RequestData, study: Study) -> None:
        if study.ranges:
            raise InputError("rolls are tested against one setting", hint="turn the sweep off")
        results = self._odds(request, study).sweep.results
        exact = Outputs(About(), [each for each in results if isinstance(each, Odds)])
        if len(exact) > 1:
            self._send({"kind": "outputs", "names": list(exact)})
            if (name := request.get("output", "")) not in exact:
                raise InputError("which output are these rolls of?", hint="choose one above")
            exact = Outputs(About(), [exact[name]])
        for update in on_real_rolls(one_result(exact), request):
            self._send(update)

    def _show_odds(self, request: RequestData, study: Study) -> None:
        if game := self._game(study):
            self._send(answers.on_game(game, _detail(request), request["drawsAll"]))
        else:
            study = self._odds(request, study)
            self._send(_answer(request, study, _wanted(request, study.sweep)))

    def _csv(self, request: RequestData, study: Study) -> str:
        if game := self._game(study):
            return strategy_csv(game, study.fixed)
        return answers.csv_of(_wanted(request, self._odds(request, study).sweep), study.fixed)

    def _odds(self, request: RequestData, study: Study) -> Study:
        """This study once it has been run, or an earlier one of the same question."""
        if not self._solved or self._solved[0] != (_question(request), study.limits):
            try:
                study.run(partial(self._solve, bool(study.ranges)))
                self._solved = (_question(request), study.limits), study
            except RollinError as error:
                self._solved = (_question(request), study.limits), error
        if isinstance(found := self._solved[1], RollinError):
            raise found
        return found

    def _game(self, study: Study) -> Best | None:
        """The solved game, unless it is swept: then it has no one strategy to show."""
        experiment, _ = study.experiments[0]
        is_alone = is_game(experiment) and not study.ranges
        return best(experiment, progress=self._pause) if is_alone else None

    def _solve(self, is_swept: bool, experiment: Experiment) -> Odds | Outputs[Odds] | Best:
        """A game that is swept has its figures with best play, and by any rule of thumb."""
        self._pause()
        solve = best if is_swept and is_game(experiment) else odds
        return solve(experiment, progress=self._pause)

    def _exact_if_small(self, request: RequestData, study: Study) -> list[Distribution]:
        """These are kept apart from the odds, since more work may give more of those."""
        asked, found = self._solved or (None, None)
        if asked == (question := (_question(request), study.limits)) and isinstance(found, Study):
            return [each for each in found.sweep.results if isinstance(each, Distribution)]
        if self._beside[0] != question:
            experiment, _ = study.experiments[0]
            runnable(experiment, self._pause)  # The trials of a game need it solved in any case.
            aside = _study(request, study.limits)
            budget = small_budget(study.limits, self._pause, has_only_rules(experiment))
            with suppress(RollinError):
                aside.run(partial(odds_within, budget))
            self._beside = question, [e for e in aside.sweep.results if isinstance(e, Distribution)]
        return self._beside[1]

    def _simulate(self, request: RequestData, study: Study) -> None:
        trials = read_whole(request["trials"])
        if trials is None or trials < 1:
            raise InputError("the trials are a count, such as 100,000 or 1e6")
        dice = seeded_generator(study.experiments[0][0], request["rng"] or None, _seed(request))
        exact = [] if study.ranges else self._exact_if_small(request, study)
        shown, show_at = 0, 0.0
        is_over_time = request["track"] or request["running"]
        notes = [_ONE_SETTING] if study.ranges and is_over_time else []

        def show(sweep: Sweep, *progress: str) -> None:
            first, sweep = sweep.results[0], _wanted(request, sweep)
            if isinstance(first, Sample) and first.trials:
                answer = _answer(request, study, sweep, exact, *progress, *notes)
                csv = answers.csv_of(sweep, study.fixed, exact)
                self._send(answer | {"csv": csv, "seed": str(first.seed)})

        def follow_sweep(*_progress: int) -> None:
            nonlocal shown, show_at
            if len(study.points) > shown and (began := monotonic()) > show_at:
                shown = len(study.points)
                show(study.sweep, f"so far, {shown:,} of {study.size:,} settings")
                show_at = began + 5 * (monotonic() - began)  # Most of the time goes to the trials.
            self._pause()

        def count(experiment: Experiment) -> Simulation | Outputs[Simulation]:
            follow_sweep()
            return simulate(
                experiment,
                trials,
                seed=dice.seed,
                rng=dice.name,
                track=None if study.ranges else request["track"] or None,
                running=request["running"] and not study.ranges,
                progress=follow_sweep,
                so_far=None if study.ranges else lambda found: show(alone(found)),
            )

        study.run(count)
        show(study.sweep)


def _problem(error: RollinError, request: RequestData) -> ProblemData:
    source, dialect = request["source"], request["dialect"]
    found = offering_longer(error, source, _limits(request).seconds)
    if rule := rule_at_fault(error, request["rules"]):
        return found | {"rule": rule}
    is_unread = dialect != "default" and not reading_of(source, dialect, LIMITS)
    if is_unread and reading_of(source, "default", LIMITS):
        return found | {"readAs": "default"}
    return found


def _answer(
    request: RequestData, study: Study, sweep: Sweep, exact: Sequence[Distribution] = (), *lead: str
) -> AnswerData:
    answer = answers.on_results(sweep, _detail(request), exact)
    failures = [
        f"{params_text(dict(zip(study.ranges, setting, strict=True)))} is left out: "
        + reworded(error.message.partition(" (with ")[0])
        for setting, error in study.failures.items()
    ]
    if more := failures[_MOST_FAILURES_NAMED:]:
        failures[_MOST_FAILURES_NAMED:] = [f"So are {len(more)} more."]
    return answer | {"report": [*lead, *failures, *answer["report"]]}


def _wanted(request: RequestData, sweep: Sweep) -> Sweep:
    """A wish only ranks what has been found, so a new one needs no new odds."""
    return sweep._replace(wishes=read_wishes(request["want"])) if sweep.names else sweep


def _plain(part: Any) -> Any:
    """A named tuple's fields that are None are left out, which halves what a chart sends."""
    if hasattr(part, "_asdict"):
        return {key: _plain(each) for key, each in part._asdict().items() if each is not None}
    if isinstance(part, dict):
        return {key: _plain(each) for key, each in part.items()}
    return list(map(_plain, part)) if isinstance(part, list | tuple) else part


def _detail(request: RequestData) -> Detail:
    return Detail(request["fractions"], request["everyRow"], request["view"], _MOST_ROWS)


def _filled_in(fields: dict[str, str], names: Iterable[str]) -> dict[str, str]:
    """In the order of the text, so that a grid keeps its axes whichever control was edited last."""
    return {name: fields[name] for name in names if fields.get(name, "").strip()}


def _limits(request: RequestData) -> Limits:
    return LIMITS._replace(seconds=max(LIMITS.seconds, request.get("seconds", 0)))


def _study(request: RequestData, limits: Limits) -> Study:
    source, settings, dialect, rules = _question(request)
    return Study.typed([source], settings, limits, dialect, rules, is_lenient=True)


def _question(request: RequestData) -> tuple[Any, ...]:
    return request["source"], request["settings"], request["dialect"], request["rules"]


def _seed(request: RequestData) -> Seed:
    text = request["seed"].strip().lower()
    seed: Seed = "random" if text == "random" else read_whole(text)
    if text and seed is None:
        raise InputError(f"a seed is a whole number, not '{text[:40]}'")
    return seed
