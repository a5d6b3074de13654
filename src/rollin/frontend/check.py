"""Type checking by fixed-point iteration: surface lines go in, and typed core statements come out.

A name has one type, the join of all that it is given. The lines are checked again until no type
grows: in `x = 1; while d2 == 1: x /= 2`, the second round knows that `x` may be a fraction.

This module checks statements. Each of the checker's other parts calls only those below it, or calls
back through `interface.ExpressionChecker`:

    infer                                expressions
    calls, containers, comprehensions    one family of expressions each
    functions, variables                 the instances of each `def`; the symbol table
    lists, builder                       core nodes, from parts that are checked already
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import assert_never

from rollin.core import nodes
from rollin.core.facts import draws_dice
from rollin.core.nodes import Assign, Block, Const, Expr, Statement
from rollin.core.symbols import Symbol
from rollin.core.tables import with_keys
from rollin.core.tree import find
from rollin.core.types import (
    POOL,
    TEXT,
    WHOLE,
    ListType,
    TableType,
    any_length,
    holds_pools,
    is_numeric,
    length_of,
    may_be,
    outline_of,
)
from rollin.errors import InputError, Place, SourceError
from rollin.frontend.builder import (
    Builder,
    NoTypeYetError,
)
from rollin.frontend.clarity import refuse_bracketed_names
from rollin.frontend.data import as_tuples, shaped
from rollin.frontend.functions import Functions, Instance
from rollin.frontend.infer import Inference
from rollin.frontend.lists import ListBuilder, known_item
from rollin.frontend.resolve import Resolution, Variable, resolve
from rollin.frontend.rules import PickingRule
from rollin.frontend.scopes import Scopes, names_set
from rollin.frontend.settings import Setting
from rollin.frontend.variables import Variables
from rollin.limits import Limits
from rollin.passes.fold import const, fold_if
from rollin.passes.jumps import Continue, without_jumps
from rollin.passes.secret_marks import hiding
from rollin.syntax import surface
from rollin.syntax.statements import Syntax, never_used
from rollin.values import REJECTED, AnyValue, Keyed, List, show

_MOST_ROUNDS = 1_000


def check(syntax: Syntax, scopes: Scopes, settings: Mapping[str, Setting], limits: Limits) -> Block:
    """The program's core statements. A setting that it never assigns becomes a constant.

    Several values take the shape of their param's default. Where there is none to go by, they are a
    tuple, or a list if they are a die's faces or the program cannot take a tuple.
    """
    several = {
        n: v for n, v in settings.items() if type(v) in (tuple, List) and isinstance(v, tuple)
    }
    if not several:
        return _check(syntax, scopes, settings, limits)
    faces = {
        each.faces.items[0].place.text
        for each in find(surface.Faces, *syntax.body)
        if isinstance(each.faces, surface.Items) and len(each.faces.items) == 1
    }
    lists = {name: List(value) for name, value in several.items()}
    tuples = {name: as_tuples(value) for name, value in several.items() if name not in faces}
    try:
        return _check(syntax, scopes, {**settings, **lists, **tuples}, limits)
    except SourceError as error:
        try:
            return _check(syntax, scopes, {**settings, **lists}, limits)
        except InputError:  # The values differ in kind, so they can only be a tuple.
            raise error from None


def _check(
    syntax: Syntax, scopes: Scopes, settings: Mapping[str, Setting], limits: Limits
) -> Block:
    def check_body(instance: Instance, inside: Resolution, given: Mapping[str, Expr]) -> Block:
        checker = _StatementChecker(inside, functions, instance)
        return checker.settled(instance.definition.body, given)

    functions = Functions(scopes, settings, limits, check_body)
    outside = settings.keys() - scopes.definitions.keys() if settings else set[str]()
    outside -= {name.name for name in names_set(*syntax.body)} if outside else set()
    given = {
        name: const(syntax.whole, shaped(settings[name], None, name)) for name in sorted(outside)
    }
    return _StatementChecker(resolve(syntax.body, given, scopes), functions).settled(
        syntax.body, given
    )


def _revealing(
    place: Place, variables: Iterable[Expr], side: str | None, is_choice: bool = False
) -> Block:
    """Statements that mark these variables as seen by one side, or by both.

    A variable that has been folded into a constant was never a secret, so it is skipped.
    """
    audience = nodes.Audience[(side or "both").upper()]
    return tuple(
        Assign(
            place, (each.symbol,), (nodes.Reveal(place, each, is_choice, audience, type=each.type),)
        )
        for each in variables
        if isinstance(each, nodes.Var)
    )


class _StatementChecker:
    """Checks the lines of the program, or of one instance of a function."""

    def __init__(
        self, resolution: Resolution, functions: Functions, instance: Instance | None = None
    ) -> None:
        self.resolution, self.functions, self.instance = resolution, functions, instance
        self.settings = functions.settings
        self.build = Builder(functions.limits)
        self.lists = ListBuilder(self.build)
        self.variables = Variables(resolution, self.build)
        self.expressions = Inference(self.lists, self.variables, functions)
        self.counters: list[Variable] = list(resolution.given.values())
        """What may differ between two outputs of one line: arguments, and loops' variables."""
        self.unknown: SourceError | None = None
        """The first error of this round that a later round, knowing more types, may not meet."""

    def settled(self, body: surface.Lines, given: Mapping[str, Expr]) -> Block:
        """Checks the lines again and again until no type grows, and gives the last round's result.

        `given` holds the values of the names that are set from outside, such as a function's
        parameters.
        """
        for _ in range(_MOST_ROUNDS):
            known = len(self.variables.symbols)
            self.variables.begin_round()
            self.unknown = None
            start = [
                self.variables.assign(v.place, [self.resolution.given[n]], [v])
                for n, v in given.items()
            ]
            checked = (*start, *self._block(body))
            if not (self.unknown or self.variables.widened):
                return checked
            is_stuck = not self.variables.widened and known == len(self.variables.symbols)
            if self.unknown and is_stuck and not self.functions.guess():
                raise SourceError(self.unknown.message, self.unknown.place)
        raise SourceError("a value here is nested deeper in each pass", body[0].place)

    def _block(self, body: surface.Lines) -> Block:
        """Checks each line. One that needs a type not yet known is left for the next round."""
        checked: list[Statement] = []
        for line in body:
            try:
                checked += self._line(line)
            except NoTypeYetError as error:
                self.unknown = self.unknown or error
        return tuple(checked)

    def _line(self, line: surface.Line) -> Block:
        """Lowers one surface line to any number of core statements."""
        place = line.place
        match line:
            case surface.Assignment():
                return self._assignment(line)
            case surface.IfElse():
                branches = [(self._test(test), self._block(body)) for test, body in line.branches]
                return fold_if(place, branches, self._block(line.otherwise))
            case surface.Repeat():
                return (nodes.Loop(place, self._pass(line.body) + self._block(line.until)),)
            case surface.ForRange():
                first, last = self.expressions.whole(line.first), self.expressions.whole(line.last)
                counter = self.variables.target(line.target)
                return (nodes.For(place, counter, first, last, self._pass(line.body, line.target)),)
            case surface.Leave():
                return (nodes.Break(place),)
            case surface.Skip():
                return (Continue(place),)
            case surface.ForEach():
                return self._for_each(line)
            case surface.ItemChange():
                return self._item_change(line)
            case surface.Definition():
                return ()
            case surface.Return():
                return self._return(place, line.value)
            case surface.Perform():
                return self._perform(line.call)
            case surface.Given():
                rejection = nodes.Result(place, Const(place, REJECTED))
                return fold_if(place, [(self.expressions.number(line.test), ())], (rejection,))
            case surface.NamedOutput():
                return (self._output(line),)
            case surface.Ending(value=surface.Call() as call) if self._is_procedure(call):
                return self._perform(call)
            case surface.Ending():
                return (
                    nodes.Result(
                        place, self.variables.as_result(self.expressions.value(line.value))
                    ),
                )
            case surface.Say():
                said = self.expressions.spoken(line.value) if line.value else const(place, "")
                pieces = (
                    said.args if isinstance(said, nodes.Apply) and said.op == "text" else (said,)
                )
                return (nodes.Print(place, (*pieces, const(place, line.end))),)
            case surface.Prompt():
                return (self._ask(line),)
            case surface.Choosing():
                return self._choosing(line)
            case surface.Tracking(variable=name):
                tracked = self._tracked(name) if name in self.resolution.variables else None
                return (
                    Assign(
                        place,
                        (Symbol("what is tracked"),),
                        (nodes.Track(place, tracked, line.is_entry),),
                    ),
                )
            case surface.Revelation():
                return _revealing(place, map(self.variables.read, line.names), line.side)
        assert_never(line)

    def _tracked(self, name: surface.Name) -> Expr:
        tracked = self.expressions.value(name)
        if not is_numeric(tracked.type):
            hint = "in the loop, set a number from it, such as size = len(...), and track that"
            raise InputError(f"only a number can be tracked, and {name.name} is not one", hint=hint)
        return tracked

    def _pass(self, body: surface.Lines, *counters: surface.Name) -> Block:
        """Checks a loop's body and lowers its `continue`s. `counters` are the loop's variables."""
        outer = self.counters
        self.counters = [*outer, *(self.variables.named(each) for each in counters)]
        checked = self._block(body)
        self.counters = outer
        return without_jumps(checked, lambda each: () if type(each) is Continue else None)

    def _output(self, line: surface.NamedOutput) -> Statement:
        place, value = line.place, self.expressions.value(line.value)
        counters = [
            self.variables.symbols[each] for each in self.counters if each in self.variables.symbols
        ]
        counters = [each for each in counters if not holds_pools(each.type)]
        name: Expr = const(place, " ".join(line.value.place.text.split()))
        if line.name:
            refuse_bracketed_names(
                line.name,
                [
                    each.name
                    for each in self.variables.symbols.values()
                    if not holds_pools(each.type)
                ],
            )
        named = tuple((each.name, self.build.shown(nodes.var(place, each))) for each in counters)
        name = self.expressions.value(line.name) if line.name else name
        output = nodes.Output(place, name, value, named, type=value.type)
        return Assign(place, (Symbol("an output", value.type),), (output,))

    def _listed(self, source: surface.Expression) -> Expr:
        """What a `for` or a `choose` goes through. Tuples there may differ in length."""

        def as_items(arm: surface.Expression) -> surface.Expression:
            if isinstance(arm, surface.Conditional):
                return arm.but(yes=as_items(arm.yes), no=as_items(arm.no))
            return surface.Items(arm.place, arm.items) if isinstance(arm, surface.Tuple) else arm

        source = as_items(source) if isinstance(source, surface.Conditional) else source
        return self.lists.as_list(self.expressions.infer(source))

    def _for_each(self, line: surface.ForEach) -> Block:
        """Lowers `for x in items` to a counted loop over the list's indexes."""
        place = line.place
        items, start = self._held(self._listed(line.source), is_kept=True)
        if isinstance(items, Const) and not items.value:
            return ()
        at = nodes.var(place, Symbol(f"place of {line.targets[0].name}"))
        item = self.build.apply(place, "item", [items, at], known_item(items))
        length = length_of(items.type)
        size = (
            self.build.apply(place, "length", [items.but()])
            if length is None
            else const(place, length)
        )
        body = self._unpacking(place, line.targets, item) + self._pass(line.body, *line.targets)
        last = self.build.chain(place, (size, const(place, 1)), ("-",))
        return (*start, nodes.For(place, at.symbol, const(place, 0), last, body))

    def _choosing(self, line: surface.Choosing) -> Block:
        """Lowers `choose` to two steps: pick an index among the options, then take that option."""
        place, options = line.place, self._listed(line.source)
        start: Block = ()
        if length_of(options.type) == 0:
            raise SourceError("there is nothing to choose from", line.source.place)
        if draws_dice(options):
            self._refuse_rolled_options(line)
            held = Symbol("options", options.type)
            options, start = nodes.var(place, held), (Assign(place, (held,), (options,)),)
        at, pick = (
            Symbol(f"the choice of {line.name}"),
            self._by_rule(line.rule, options) if line.rule else None,
        )
        choice = nodes.Choose(
            place,
            line.name,
            options,
            line.is_opponent,
            pick,
            prompt=self._prompt(line),
            is_secret=line.is_hidden,
        )
        chosen = self.build.apply(
            place, "item", [options, nodes.var(place, at)], known_item(options)
        )
        taken = self._unpacking(place, line.targets, chosen)
        if self.functions.scopes.has_secrets:
            symbols = (self.variables.symbols[self.variables.named(each)] for each in line.targets)
            side = ("opponent" if line.is_opponent else "player") if line.is_hidden else None
            taken = tuple(map(hiding, taken)) if side else taken
            taken += _revealing(place, (nodes.var(place, each) for each in symbols), side, True)
        return (*start, Assign(place, (at,), (choice,)), *taken)

    def _prompt(self, line: surface.Choosing) -> str:
        """A choice's prompt is no part of the game, so it stays text for the board to fill in."""
        said = ""
        for piece in line.prompt.pieces if isinstance(line.prompt, surface.Text) else ():
            if isinstance(value := self.expressions.infer(piece), nodes.Const):
                said += show(with_keys(value.value, outline_of(value.type)))
            elif isinstance(piece, surface.Name):
                said += f"{{{piece.name}}}"
            else:
                hint = "give it a name on the line before, and put that in the braces"
                raise SourceError("a choice's prompt can only show a variable", piece.place, hint)
        return said.strip()

    def _by_rule(self, rule: surface.Expression, options: Expr) -> Expr:
        """An expression for the index of the option that a rule of thumb picks."""
        if isinstance(rule, PickingRule):
            asking = [Const(rule.place, rule.asking)] if rule.asking else []
            read = (self._for_python(name, rule.single_dice) for name in find(surface.Name, rule))
            return nodes.Apply(rule.place, "place by", (*asking, *read))
        are_pools = may_be(known_item(options), POOL)
        value = (
            self.lists.pooled(self.expressions.infer(rule))
            if are_pools
            else self.expressions.entry(rule)
        )
        if outline_of(value.type):  # Its keys may be in another order than the options' are.
            option = Const(rule.place, 0, type=known_item(options))
            value = self.build.convert(value, self.build.common([option, value]))
        if any(map(self._has_effects, find(surface.Call, rule))):
            hint = "it only gives an option, from dice and the variables that the player sees"
            raise SourceError("a rule cannot say, ask or choose", rule.place, hint)
        return nodes.Apply(
            rule.place, "place among", (options, value, const(rule.place, are_pools))
        )

    def _for_python(self, name: surface.Name, single_dice: frozenset[str]) -> Expr:
        """A variable as a rule's function gets it: one die as its face, and more as a list."""
        value = self.expressions.infer(name)
        if may_be(value.type, POOL) and name.name not in single_dice:
            return self.lists.as_list(value)
        return value if isinstance(value.type, TableType) else self.build.plain(value)

    def _refuse_rolled_options(self, line: surface.Choosing) -> None:
        """Refuses `choose k in (d12, 2d6)`, which could pick a die or one of two totals."""
        source, name = line.source, line.targets[0].name
        if isinstance(source, surface.Tuple | surface.Items):
            rolled = [each for each in source.items if not isinstance(each, surface.Span)]
            is_unclear = any(draws_dice(self.expressions.infer(each)) for each in rolled)
        else:
            is_unclear = isinstance(source, surface.Comprehension) and surface.has_dice(source.item)
        if is_unclear:
            hint = (
                f'to choose before rolling, write choose {name} in ("a", "b") and then roll by '
                f"{name}; to see the rolls first, write rolls = {source.place.text} and "
                f"choose {name} in rolls"
            )
            raise SourceError(
                "is the choice made before these dice fall, or after?", source.place, hint
            )

    def _held(self, value: Expr, is_kept: bool = False) -> tuple[Expr, Block]:
        """An expression that can be read twice, and the statements that must run before it.

        The value is stored in a temporary unless it is a constant or a variable. With `is_kept`, a
        variable is copied too, so that later assignments do not change what is read.
        """
        if isinstance(value, Const) or (isinstance(value, nodes.Var) and not is_kept):
            return value, ()
        holder = Symbol("a value that is held", value.type)
        return nodes.var(value.place, holder), (Assign(value.place, (holder,), (value,)),)

    def _item_change(self, line: surface.ItemChange) -> Block:
        """Lowers `t[i][j] = x` to `t = with item(t, i, with item(t[i], j, x))`."""
        place, value = line.place, self.expressions.entry(line.value)
        start: Block = ()
        if not line.op and value.rolls:  # As in Python, the value is worked out before the keys.
            value, start = self._held(value)

        def changed(holder: Expr, keys: Sequence[surface.Expression]) -> Expr:
            nonlocal start
            if not keys:
                return self.lists.operated(place, line.op, holder, value) if line.op else value
            self.lists.must_be_changeable(place, holder)
            key = self.expressions.value(keys[0])
            if (fixed := self.lists.fixed_place(holder, key)) is not None:
                new = changed(self.build.item(holder.but(), fixed), keys[1:])
                return self.lists.with_item(place, holder, const(place, fixed), new)
            holder = self.lists.as_lookup(holder, key.place)
            at, held = self._held(self.lists.position(holder, key))
            start += held
            old = nodes.Apply(place, "at", (holder.but(), at.but()), type=known_item(holder))
            return self.lists.with_item(place, holder, at, changed(old, keys[1:]))

        new = changed(self.variables.read(line.old), line.keys)
        return (*start, self.variables.assign(place, [self.variables.named(line.target)], [new]))

    def _has_effects(self, call: surface.Call) -> bool:
        scopes = self.functions.scopes
        return call.name in scopes.definitions and scopes.has_effects(call.name)

    def _is_procedure(self, call: surface.Call) -> bool:
        return self._has_effects(call) and not self.functions.scopes.gives_value(call.name)

    def _perform(self, call: surface.Call) -> Block:
        """Checks a call on a line of its own, and refuses it if the function has no effects."""
        scopes = self.functions.scopes
        if not self._has_effects(call):
            if call.name in scopes.definitions and not scopes.gives_value(call.name):
                hint = "it changes only its own copy of a value: return the new one, and name it"
                raise SourceError(
                    f"{call.title} returns nothing and says nothing", call.place, hint
                )
            self.expressions.calls.check(call)
            raise never_used(call.place)
        return self._held(self.expressions.calls.check(call, wants_value=False))[1]

    def _for_its_effects(self, value: surface.Expression) -> Block:
        if isinstance(value, surface.Call) and self._has_effects(value):
            return self._perform(value)
        return self._held(self.expressions.infer(value))[1]

    def _return(self, place: Place, value: surface.Expression | None) -> Block:
        """Lowers a `return`, and widens the function's result type to hold its value."""
        instance = self.instance
        assert instance
        if value is None or not instance.gives_value:
            done = self._for_its_effects(value) if value else ()
            return (*done, nodes.Result(place, instance.no_return(place)))
        if isinstance(value, surface.Conditional) and instance.function.is_recursive:
            # As two `return` lines, the arm with no recursive call can settle the result type
            # that the other arm needs.
            yes, no = ((surface.Return(place, arm),) for arm in (value.yes, value.no))
            return self._line(surface.IfElse(place, ((value.test, yes),), no))
        typed = self.expressions.infer(value)
        so_far = Const(place, 0, type=instance.result or typed.type)
        kind = self.build.common([so_far, typed])
        kind = any_length(kind) if instance.function.is_recursive else kind
        if kind != instance.result:
            self.variables.widened = True
            self.functions.widen(instance, kind)
        return (nodes.Result(place, self.build.convert(typed, kind)),)

    def _assignment(self, line: surface.Assignment) -> Block:
        block = self._plain_assignment(line)
        if not line.is_hidden:
            return block
        for target in line.targets:
            self.variables.forget_constant(target)
        return tuple(map(hiding, block))

    def _plain_assignment(self, line: surface.Assignment) -> Block:
        place, value = line.place, line.value
        variables = [self.variables.named(target) for target in line.targets]
        if len(variables) == 1:
            if line.is_param and variables[0].name in self.settings:
                value = self._setting(variables[0].name, value)
            typed = self.expressions.infer(value)
            if line.is_param and draws_dice(typed):
                hint = (
                    f"write param {variables[0].name}() = ... for a roll, or drop the word 'param'"
                )
                raise SourceError("a param cannot roll dice", value.place, hint)
            return (self.variables.assign(place, variables, [typed]),)
        if isinstance(value, surface.Tuple) and len(value.items) == len(variables):
            return (
                self.variables.assign(
                    place, variables, list(map(self.expressions.infer, value.items))
                ),
            )
        return self._unpacking(place, line.targets, self.expressions.value(value))

    def _setting(self, name: str, default: surface.Expression) -> surface.Expression:
        """The literal to use for a param that is set from outside, in place of its default.

        It has lists where the default has them, and there a single value is a list of one.
        """
        given: AnyValue = self.settings[name]
        if not isinstance(given, tuple) and not isinstance(
            default, surface.Items | surface.Comprehension
        ):
            return surface.Literal(default.place, given)
        like = self.expressions.infer(default).type
        is_one = not isinstance(given, tuple) or (isinstance(given, Keyed) and outline_of(like))
        given = (given,) if isinstance(like, ListType) and is_one else given
        return surface.Literal(default.place, shaped(given, like, name))

    def _unpacking(self, place: Place, targets: Sequence[surface.Name], value: Expr) -> Block:
        """Assigns the value to one name, or its items to several, as in `a, b = pair`."""
        variables = [self.variables.named(target) for target in targets]
        if len(targets) == 1:
            return (self.variables.assign(place, variables, [value]),)
        held, start = self._held(self.lists.unpacked(value, len(targets)))
        items = [self.build.item(held.but(), at) for at in range(len(targets))]
        return (*start, self.variables.assign(place, variables, items))

    def _test(self, test: surface.Expression) -> Expr:
        try:
            return self.expressions.number(test)
        except NoTypeYetError as error:  # The `if`'s block may give the test's names a type.
            self.unknown = self.unknown or error
            return const(test.place, True)

    def _ask(self, line: surface.Prompt) -> Statement:
        """Lowers `ask`. One that `--set` has answered becomes a checked assignment."""
        place, name = line.place, line.target.name
        prompt = self.expressions.value(line.words)
        choices = [
            choice
            for each in map(self.expressions.value, line.allowed)
            for choice in (
                [const(each.place, item) for item in each.value]
                if isinstance(each, Const) and isinstance(each.value, tuple) and not line.is_range
                else [each]
            )
        ]
        kind = TEXT if choices and choices[0].type == TEXT and not line.is_range else WHOLE
        for each in choices if kind == TEXT else ():
            if (
                not isinstance(each, Const)
                or len(str(each.value).split()) != bool(each.value)
                or each.type != TEXT
            ):
                raise SourceError("each choice is one fixed word, or each is a number", each.place)
        allowed = self.build.tuple_of(
            place,
            choices
            if kind == TEXT
            else [self.build.as_whole(self.build.numeric(c)) for c in choices],
        )
        if name not in self.settings:
            return nodes.Ask(
                place, self.variables.target(line.target, kind), prompt, allowed, line.is_range
            )
        args = [
            const(place, name),
            const(place, self.settings[name]),
            allowed,
            const(place, line.is_range),
        ]
        answer = self.build.apply(place, "answer", args, kind)
        return self.variables.assign(place, [self.variables.named(line.target)], [answer])
