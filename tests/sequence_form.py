"""Made-up games of bluff, each as source and as a linear program that shares no code with Rollin.

A game is a list of steps. The program is the sequence form of Koller, Megiddo and von Stengel.
"""

import random
from collections import defaultdict

from scipy.optimize import linprog
from scipy.sparse import dok_array

SIDES = ("player", "opponent")
AUDIENCES = [(0,), (1,), (0,), (1,), (0, 1)]


def made_up(seed):
    """Returns the steps, and what the last values of the variables pay."""
    rng, steps, names = random.Random(seed), [], []
    kinds = [
        "roll",
        "choose",
        "choose",
        *rng.choices(["roll", "choose", "mix", "reveal", "end"], k=4),
    ]
    rest = kinds[1:]
    rng.shuffle(rest)
    sides = [0, 1] if rng.random() < 0.5 else [1, 0]
    for kind in [kinds[0], *rest]:
        name, old = f"v{len(names)}", rng.choice(names or [None])
        if kind == "roll":
            name = old if old and rng.random() < 0.25 else name  # What was seen is remembered.
            steps += [("roll", name, rng.choice([2, 3])), ("reveal", name, rng.choice(AUDIENCES))]
        elif kind == "choose":
            side = sides.pop() if sides else rng.randrange(2)
            steps.append(("choose", name, side, rng.random() < 0.4, rng.random() < 0.25 and old))
        elif kind == "mix":
            steps += [
                ("mix", name, old, rng.choice(names)),
                ("reveal", name, rng.choice(AUDIENCES)),
            ]
        else:
            steps.append(
                (kind, old, rng.choice(AUDIENCES) if kind == "reveal" else rng.randint(-3, 3))
            )
            continue
        names += [name] * (name not in names)
    return steps, ({each: rng.randint(1, 16) for each in names}, rng.choices(range(-9, 10), k=17))


def source(steps, pay):
    lines = []
    for kind, name, *more in steps:
        if kind == "roll":
            lines.append(f"hidden {name} = d{more[0]}")
        elif kind == "reveal":
            lines.append(f"reveal {name}" + ("" if more[0][1:] else f" to {SIDES[more[0][0]]}"))
        elif kind == "mix":
            lines.append(f"{name} = ({more[0]} + 2 * {more[1]}) // 3 % 2 + 1")
        elif kind == "end":
            lines.append(f"if {name} == 2: maximize {more[0]}")
        else:
            side, is_hidden, top = more
            verb = "hidden " * is_hidden + ("choose", "oppose")[side]
            lines.append(f"{verb} {name} in 0..{top or 1}")
    total = " + ".join(f"{k} * {name}" for name, k in pay[0].items())
    return "\n".join([*lines, f"maximize {pay[1]}[({total}) % 17]"])


def value(steps, pay):
    numbers = [{(): 0}, {(): 0}]
    situations, pays = [{}, {}], defaultdict(float)

    def walk(at, values, seen, last, chance):
        def told(audience, what):
            return [(*own, (at, what)) if n in audience else own for n, own in enumerate(seen)]

        if at == len(steps):
            total = sum(k * values[name] for name, k in pay[0].items())
            pays[tuple(last)] += chance * pay[1][total % 17]
            return
        kind, name, *more = steps[at]
        if kind == "roll":
            for face in range(1, more[0] + 1):
                walk(at + 1, values | {name: face}, seen, last, chance / more[0])
        elif kind == "reveal":
            walk(at + 1, values, told(more[0], values[name]), last, chance)
        elif kind == "mix":
            mixed = (values[more[0]] + 2 * values[more[1]]) // 3 % 2 + 1
            walk(at + 1, values | {name: mixed}, seen, last, chance)
        elif kind == "end" and values[name] == 2:
            pays[tuple(last)] += chance * more[0]
        elif kind == "end":
            walk(at + 1, values, seen, last, chance)
        else:
            side, is_hidden, top = more
            options = range((values[top] if top else 1) + 1)
            seen = told([side], options)
            own = [numbers[side].setdefault((seen[side], e), len(numbers[side])) for e in options]
            situations[side][seen[side]] = last[side], own
            for option, sequence in zip(options, own, strict=True):
                after = [sequence, last[1]] if side == 0 else [last[0], sequence]
                shown = told([side] if is_hidden else [0, 1], option)
                walk(at + 1, values | {name: option}, shown, after, chance)

    walk(0, {}, [(), ()], [0, 0], 1.0)
    # The variables are the player's reaches, and then a worth for the root and each reply.
    reaches, size = len(numbers[0]), len(numbers[0]) + 1 + len(situations[1])
    flows, replies = dok_array((1 + len(situations[0]), size)), dok_array((len(numbers[1]), size))
    flows[0, 0] = replies[0, reaches] = 1
    for row, (parent, own) in enumerate(situations[0].values(), 1):
        flows[row, parent], flows[row, own] = -1, 1
    for column, (parent, own) in enumerate(situations[1].values(), reaches + 1):
        replies[parent, column], replies[own, column] = -1, 1
    for (first, second), paid in pays.items():
        replies[second, first] = -paid
    return -linprog(
        [-(at == reaches) for at in range(size)],
        A_ub=replies,
        b_ub=[0] * replies.shape[0],
        A_eq=flows,
        b_eq=[1] + [0] * len(situations[0]),
        bounds=[(0, None)] * reaches + [(None, None)] * (size - reaches),
    ).fun
