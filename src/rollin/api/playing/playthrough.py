"""Plays a game up to the player's next choice, noting what they may see of it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial

from rollin.api.counting import tally
from rollin.api.describing import what_is_seen
from rollin.api.optimizing import Best
from rollin.api.playing.endings import headline
from rollin.api.playing.variables import (
    BoardPlan,
    Standing,
    as_in_a_position,
    hand_for,
    in_words,
    label,
)
from rollin.api.rolling import Transcript
from rollin.core import nodes
from rollin.core.facts import rewritten
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.errors import InputError
from rollin.generators import Generator
from rollin.passes.games import has_secrets, is_bluffing, without_rules
from rollin.passes.sides import opponents_rolls
from rollin.render.numbers import figure, spoken
from rollin.results.board import (
    Asked,
    Board,
    GameOver,
    Happening,
    NamedRoll,
    Remark,
    RemarkKind,
    Scene,
)
from rollin.results.bounds import Bounds
from rollin.results.roll import Entry, Term, events_of
from rollin.results.strategy import Advice, Option, Position, advice
from rollin.roller import Roller, Run
from rollin.strategy.calling import calling
from rollin.strategy.equilibrium import Equilibrium, MixedPoint, Spot
from rollin.strategy.playing import played
from rollin.strategy.remembering import Remembering
from rollin.strategy.tables import ChoicePoint
from rollin.values import AnyValue, Value

_NEGLIGIBLE = Fraction(1, 10_000)


class _WaitingError(Exception):
    """The run has come to a choice for which there is no pick yet."""

    def __init__(self, board: Board, asked: Asked) -> None:
        self.board, self.asked = board, asked


class Playthrough:
    """The game, with calls written in that tell this of each variable that is set."""

    def __init__(self, best: Best) -> None:
        self.best, program = best, without_rules(best.experiment.program)
        self._has_secrets = has_secrets(program) or is_bluffing(program)
        self._opponents = dict(opponents_rolls(program.body))
        # Whose turn it is needs no showing: the board is drawn on the player's.
        self._plan = BoardPlan(program, (s for e in self._opponents.values() for s in e.reads))
        program = program.but(body=rewritten(program.body, self._watching))
        if isinstance(solved := best.solving.best(), Equilibrium):
            program = Remembering(solved, self._mixed_pick).program(program)
        else:
            program = played(program, solved, lambda point: partial(self._pick, point))
        self._roller = Roller(program, best.experiment.limits)
        self._advice = cache(lambda choice, position: advice(self._decisions[choice], position))
        self._decisions = {n: each.decision for n, each in best.solving.best().choices.items()}
        # Against a mix that is not exact, the options that it is meant to tie differ a little.
        self._doubt = (
            _NEGLIGIBLE if isinstance(solved, Equilibrium) and best.fraction is None else 0
        )
        self._begin(())

    def _begin(self, picks: Sequence[int]) -> None:
        self.events: list[Happening] = []
        self._picks, self._standing = iter(picks), Standing(self._plan)
        self._said, self._record = Transcript(self.best.experiment.limits), list[Entry]()
        self._costs: list[Bounds] = []
        self._shown = frozenset[Symbol]()
        self._unseen: list[NamedRoll] = []
        self._seen_by_now = 0
        """How many of the hidden rolls were made before the player's latest choice."""

    def scene(self, dice: Generator, picks: Sequence[int]) -> Scene:
        """`picks` has the place of each option that the player took, and `dice` must be fresh."""
        self._begin(picks)
        best, limits = self.best, self.best.experiment.limits
        self._tell("value", f"With best play, {best.goal.words} is {figure(best.bounds)}.")
        self._tell("value", what_is_seen(best.experiment))
        try:
            result = self._roller.play(Run(dice, limits, tally, self._said, self._record))
        except _WaitingError as waiting:
            return Scene(self.events, waiting.board, waiting.asked)
        self._note_other_dice()
        names = best.experiment.program.outputs
        result, *outputs = result if names else [result]
        hidden, later = self._unseen[: self._seen_by_now], self._unseen[self._seen_by_now :]
        told = {each.name for each in hidden}
        board = self._standing.board(frozenset(e for e in self._shown if label(e.name) not in told))
        table = dict(board.table) | dict(zip(names[1:], map(in_words, outputs), strict=True))
        usual = f"With best play, {best.goal.words} is {figure(best.bounds, 4)}."
        details = [] if best.goal.is_chance else [usual]
        if self._costs:
            total = Bounds(*map(sum, zip(*self._costs, strict=True)))
            details.append(f"Your choices cost {figure(total, 4)} in all.")
        over = GameOver(result, headline(best, result), details, hidden)
        return Scene([*self.events, *later], board._replace(table=list(table.items())), over=over)

    def _watching(self, statement: nodes.Statement) -> nodes.Block:
        place = statement.place

        def doing(function: Callable[..., object], *args: nodes.Expr) -> nodes.Assign:
            return nodes.Assign(
                place, (Symbol("what is shown"),), (calling(place, function, *args),)
            )

        def watched(target: Symbol, value: nodes.Expr) -> nodes.Expr:
            whose = self._opponents.get(place, nodes.Const(place, False))
            first = calling(place, self._note_other_dice)
            noting = partial(self._note, target, value, bool(find(nodes.Hide, value)))
            return calling(place, noting, first, whose, value).but(type=value.type)

        match statement:
            case nodes.Assign(values=[nodes.Observe() as seen]) if (
                seen.revealed and seen.audience & nodes.Audience.PLAYER
            ):
                return statement, doing(partial(self._reveal, seen.revealed), *seen.seen)
            case nodes.Assign(values=[nodes.Observe() | nodes.Choose()]):
                return (statement,)
            case nodes.Assign(targets=targets, values=values):
                return (statement.but(values=tuple(map(watched, targets, values))),)
            case nodes.Result():
                return doing(partial(self._show_too, statement.reads)), statement
        return (statement,)

    def _show_too(self, symbols: frozenset[Symbol]) -> None:
        self._shown |= symbols

    def _tell(self, kind: RemarkKind, text: str) -> None:
        self._add(Remark(kind, text))

    def _add(self, *events: Happening) -> None:
        """Whatever the program has said comes first."""
        if said := "".join(self._said.lines).strip():
            self.events.append(Remark("move", said))
        self._said.lines.clear()
        self.events += events

    def _terms(self) -> list[Term]:
        terms = [each for each in events_of(self._record) if isinstance(each, Term)]
        self._record.clear()
        return terms

    def _note(
        self,
        target: Symbol,
        source: nodes.Expr,
        is_hidden: bool,
        _: None,
        is_opponents: bool,
        value: AnyValue,
    ) -> AnyValue:
        self._standing.set(target, source, value, terms := self._terms())
        if terms := [each for each in terms if each.dice]:
            is_plain = isinstance(value, list | tuple) or [value] == [e.total for e in terms]
            roll = NamedRoll(label(target.name), terms, None if is_plain else value, is_opponents)
            if is_hidden:
                self._unseen.append(roll)
            else:
                self._add(roll)
                self._standing.latest = None if is_opponents else target
        return value

    def _note_other_dice(self) -> None:
        """These set no variable. In a game with secrets, any of them may be one."""
        rolls = [NamedRoll("", [each]) for each in self._terms() if each.dice]
        self._unseen += rolls * self._has_secrets
        self._add(*rolls * (not self._has_secrets))

    def _reveal(self, name: str, value: AnyValue) -> None:
        self._tell("move", f"Revealed: {label(name)} is {in_words(as_in_a_position(value))}.")
        own = [at for at, each in enumerate(self._unseen) if each.name == label(name)]
        for at in own[-1:]:
            self._seen_by_now -= at < self._seen_by_now
            del self._unseen[at]

    def _pick(self, point: ChoicePoint, *values: AnyValue) -> int:
        self._note_other_dice()
        position: Position = tuple(map(as_in_a_position, values))
        here, best = self._advice(point.node.number, position), point[position]
        return self._taken(point.node, here, best)

    def _mixed_pick(self, point: MixedPoint, spot: Spot, drawn: int | None) -> int:
        """An option is best if none does better against the opponent's strategy."""
        self._note_other_dice()
        options = spot.history[-1].values
        if drawn is not None or len(set(options)) < 2:  # Only the first option needs a worth.
            listed = [
                Option(each, Bounds() if at else Bounds(0, 0), False)
                for at, each in enumerate(options)
            ]
            return self._taken(point.node, Advice(point.decision, {}, listed), drawn or 0)
        here = point.solved.advice(0, spot)
        better = max if self.best.experiment.program.goal == "maximize" else min
        return self._taken(
            point.node, here, better(range(len(options)), key=lambda at: here.options[at].worth)
        )

    def _tell_pick(self, choice: nodes.Choose, option: Value) -> None:
        if not choice.is_secret:
            self._tell("opponent", f"The opponent picks {spoken(option)}.")
            return
        self._unseen.append(NamedRoll(label(choice.name), [], option, is_opponents=True))
        if choice.is_noticed:
            self._tell("opponent", "The opponent picks in secret.")

    def _taken(self, choice: nodes.Choose, here: Advice, best: int) -> int:
        if choice.is_opponent:
            self._tell_pick(choice, here.options[best].value)
            return best
        self._shown, self._seen_by_now = self._plan.live[choice.number], len(self._unseen)
        if sum(each.worth.is_finite for each in here.options) < 2:
            only = spoken(here.options[best].value)
            self._tell("move", f"The only choice of {choice.name.replace('_', ' ')} is {only}.")
            return best
        while not (option := here.options[picked := self._next_pick(choice, here)]).worth.is_finite:
            self._tell("cost", "The game may never end after that. Pick another.")
        self._standing.latest = None
        self._judge(option, here.options[best])
        return picked

    def _next_pick(self, choice: nodes.Choose, here: Advice) -> int:
        options: list[Value] = [each.value for each in here.options]
        if (picked := next(self._picks, None)) is None:
            board = self._standing.board(self._shown, choice.hidden)
            title = self._standing.filled_in(choice.prompt, choice.hidden)
            hand = hand_for(options, board) if here.decision.picks_dice else None
            usual = f"Choose {choice.name.replace('_', ' ')}"
            raise _WaitingError(board, Asked(choice.name, title or usual, options, hand))
        if not 0 <= picked < len(options):
            raise InputError("this game cannot go on from here", hint="start it again")
        self._tell("pick", f"{choice.name.replace('_', ' ')}: {spoken(options[picked])}")
        return picked

    def _judge(self, picked: Option, best: Option) -> None:
        worse, better = sorted([picked.worth, best.worth])
        cost = Bounds(better.low - worse.high, better.high - worse.low)
        if cost.low <= self._doubt:
            self._tell("best", "That is a best choice.")
        else:
            self._costs.append(cost)
            self._tell(
                "cost", f"That cost {figure(cost, 4)}: the best choice was {spoken(best.value)}."
            )
