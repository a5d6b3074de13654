"""`rollin fit` reads a sheet rightly or asks about it, and never misreads it."""

import random
from collections import Counter

import pytest

import rollin
from rollin.api.sheets.layout import LayoutError

ROLLS = [3, 6, 1, 1, 4, 6, 2, 6, 5, 3, 6, 6]
COUNTS = Counter(ROLLS)


def lines(pattern, values=ROLLS):
    return "".join(
        pattern.format(each, n=at, count=COUNTS[each]) + "\n" for at, each in enumerate(values, 1)
    )


THREE = "Trial,A,B,C\n1,3,6,1\n2,1,4,6\n3,2,6,5\n4,3,6,6\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (lines("{}"), {}),
        ("\ufeff" + lines(" {} \r\n\r"), {}),
        ("roll\n" + lines("{}.0"), {}),
        ("My 12 rolls of a d6, 3 May\n\n" + lines("{}"), {}),
        ("3 6 1 1 4\n6 2 6 5 3\n6 6\n", {}),
        ("Rolls so far\n3, 6, 1, 1,\n4, 6, 2, 6,\n5, 3, 6, 6", {}),
        ("3\t6\t1\t1\t4\t6\n2\t6\t5\t3\t6\t6\n", {}),
        (str(ROLLS), {}),
        (lines("Roll {n}: {}"), {}),
        (lines("{n}. {}"), {}),
        ("Ann Lee,3,6,1,1\nBo,4,6,2,6\nCy,5,3,6,6\n", {}),
        ("Period 3,,\nName,Date,Roll\n" + lines('"Lee, Ann",2024-05-0{n},{}'), {}),
        ("Trial,Roll\n" + lines("{n},{}"), {"column": "roll"}),
        ("sep=;\nTrial;Roll\n" + lines("{n};{}"), {"column": "B"}),
        (lines("{n} {}"), {"column": 2}),
        (lines("{n},{}"), {}),
        ("Red: 3, 6, 1, 1\nGroup 1: 4, 6, 2, 6\nCy Lee: 5, 3, 6, 6\n", {}),
        ("Name 1 2 3 4 5 6\nAnn 3 6 1 1 4 6\nBo 2 6 5 3 6 6\n", {}),
        ("1 2 3 4 5 6\n3 6 1 1 4 6\n2 6 5 3 6 6\n", {"header": True}),
        ("3,6;1\t1 4 6\n2,6;5\t3 6 6\n", {}),
        ("361146265366", {}),
        ("36114 62653 66", {}),
        (" [1] 3 6 1 1 4 6 2 6 5\n[10] 3 6 6\n", {}),
        ("| # | Roll |\n|---|---|\n" + lines("| {n} | {} |"), {}),
        (",0\n" + "".join(f"{at},{each}\n" for at, each in enumerate(ROLLS)), {}),
        ('"x"\n' + lines('"{n}" {}'), {}),
        ("Trial;Roll\n" + lines("{n};{},0") + "13;NA\n", {}),
        ("3,6,1,1,11\n4,6,2,6,18\n5,3,6,6,20\n", {}),
        ("Group 1\n3 6 1 1 4 6\nGroup 2\n2 6 5 3 6 6\n", {}),
        ("Max,3,6,1,1\nMin,4,6,2,6\nCy,5,3,6,6\nMean,4,5,3,4\nMax,5,6,6,6\n", {}),
        ("rolls <- c(3, 6, 1, 1, 4, 6, 2, 6, 5, 3, 6, 6)", {}),
        ("3. 6. 1. 1. 4. 6! 2. nat6 5. 3. 6. 6.", {}),
        ("Level: 5\nRolls: 3 6 1 1 4 6 2 6 5 3 6 6\nXP: 250\n", {"header": True}),
        ("{1: 2, 2: 1, 3: 2, 4: 1, 5: 1, 6: 5}", {"counts": True}),
        ("Face,Count,Face,Count\n1,2,4,1\n2,1,5,1\n3,2,6,5\n", {"counts": True}),
        ("Face,Tally,Count\n" + lines("{},||,{count}", range(1, 7)), {"counts": True}),
        ("Face,1,2,3,4,5,6\nActual,2,1,2,1,1,5\nPredicted,2,2,2,2,2,2\n", {"counts": True}),
        (",1,2,3,4,5,6\nA,2,0,1,1,0,2\nB,0,1,1,0,1,3\nClass,2,1,2,1,1,5\n", {"counts": True}),
        ("3 6 1 1\n4 6 2 6 note: bumped\n5 3 6 6\n", {}),
        (THREE, {"column": "all"}),
        (THREE, {"column": "A:C"}),
        (THREE, {"column": "a, B,c"}),
        (THREE, {"column": "2..4"}),
        (THREE, {"column": "B:D"}),
        ("row,face,Freq\n" + lines("{n},{},{count}", range(6, 0, -1)), {"counts": True}),
        (lines("{n},{},{count}", range(6, 0, -1)), {"counts": True, "column": "B,C"}),
        ("Name,1,2,3,4,5,6\nAnn,2,0,1,1,0,2\nBo,0,1,1,,1,3\n", {"counts": True}),
        ("Sixes,Fives,Fours,Threes,Twos,Ones\n5,1,1,2,1,2\n", {"counts": True}),
        ("Ann,Bo\n3,6\n1,1\n4,6\n2,6\n5,3\n6,\n6,\n", {"column": "all"}),
        ("Face,Count\n" + lines("{},{count}", range(1, 7)) + "Total,12\n", {"counts": True}),
        (lines("{}: {count}", [6, 5, 4, 3, 2, 1]), {"counts": True}),
        ("face,1,2,3,4,5,6\ncount,2,1,2,1,1,5\n", {"counts": True}),
        ("2 1 2 1 1 5", {"counts": True}),
        ("Count,Face\n" + lines("{count},{}", range(1, 7)), {"counts": True}),
        ("Ann,Face\n" + lines("{count},{}", range(1, 7)), {"counts": True, "column": "Ann"}),
        ("Name,Roll\n" + lines("Ann,{}") + "Total,49\n", {}),
        ("Trial,Roll\n-,pips\n" + lines("{n},{}"), {"column": "roll"}),
        ("```\n" + lines("{}") + "```\n", {}),
        ("Face,Ann,Bo\n" + lines("{},9,{count}", range(1, 7)), {"counts": True, "column": "Bo"}),
    ],
)
def test_rolls_are_read_as_people_save_them(text, options):
    assert rollin.fit("d6", text, **options).seen.counts == COUNTS


def test_words_and_pairs_are_rolls_too():
    assert rollin.fit('d{"heads", "tails"}', "flip\nH\nt\nHeads\n").seen.counts == {
        "heads": 2,
        "tails": 1,
    }
    assert rollin.fit("d6, d6", "red,white\n1,2\n(1, 2)\n6,3\n").seen.counts == {
        (1, 2): 2,
        (6, 3): 1,
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lines("{n},{}", ROLLS[:4]), "column A.*\n.*--column B; .*--column A:B"),
        (lines("{},{count}", range(1, 7)), "faces of a tally.*\n.*--counts"),
        ("Ann,Bo\n3,6\n1,1\n", "any of columns Ann and Bo"),
        ("roll\n3\n\n7\n", "line 4 has 7, which d6 can never give"),
        ("3 4 x 5\n1 2 3 4\n", "line 1 has 'x'"),
        ("3\n4\n2\nabout 3\n", "line 4"),
        ("Name,Roll\nAnn,about 5\n" + lines("Ann,{}"), "line 2 has 'about 5'"),
        ("3\n4\n#N/A\n5\n", "line 3 has '#N/A'"),
        ("3\n4\n52\n6\n1\n", "line 3 has 52.*\n.*put a space"),
        ("1 2 3 4 5 6\n3 6 1 1 4 6\n", "line 1 could be rolls or a heading\n.*--no-header"),
        ("Red 3, 6, 1\nBlue 4, 6, 2\n", "end of a name\n.*--column C:D; .*--column B:D"),
        ("Name,1,2,3,4,5,6\nAnn,2,3,1,1,2,3\nBo,1,2,2,2,4,1\n", "counts\n.*--counts"),
        ("Trial,Roll\n1,3\n2,5\n\nRoll,Trial\n4,1\n6,2\n", "line 5 has other words"),
        ('Name,Roll\n"Ann,3\nBo,4\nCy,5\n', "line 2 has a quotation mark"),
        ("4x\n3x\n5x\n2\n1\n", "line 1 has '4x'"),
        ("Red: 4, Blue: 2\nRed: 6, Blue: 1\n", "columns B and D\n.*--column B,D"),
        ("Ann-4,2,6,1\nBo-3,3,5,2\n", "end of a name"),
        (lines("Roll {n}: {}") + "Most common: 6\n", "line 13 could be a roll or a note"),
        ("four\ntwo\n3\n1\n", "line 1 has 'four'"),
        ("1 |||\n2 ||\n3 |\n", "may stand for rolls\n.*--counts"),
        ("1+2=3\n4+2=6\n", "line 1 has '1\\+2'"),
        ("d6: 3 2 5\nd4: 1 4 2\n", "both d4 and d6"),
        ("just words\n", "no rolls"),
    ],
)
def test_what_cannot_be_read_in_one_way_says_so(text, words):
    with pytest.raises(rollin.InputError, match=words):
        rollin.fit("d6", text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Face,Count\nl,2\n" + lines("{},{count}", range(2, 7)), "line 2 has 'l'"),
        ("Face,Count\n" + lines("{},", range(1, 7)), "faces, with no counts"),
    ],
)
def test_a_slip_in_a_table_of_counts_is_named(text, words):
    with pytest.raises(rollin.InputError, match=words):
        rollin.fit("d6", text, counts=True)


def test_fudge_dice_have_signs_and_named_counts_are_not_taken_in_order():
    assert rollin.fit("dF", "+ - 0 +\n- - 0 0\n+ + + -").seen.counts == {-1: 4, 0: 3, 1: 5}
    with pytest.raises(LayoutError, match="which result 'Hits' is"):
        rollin.fit("d20 >= 6", "Hits: 30\nMisses: 10", counts=True)
    with pytest.raises(LayoutError, match="may be single dice"):
        rollin.fit("2d6", "Name,Die 1,Die 2\nAnn,3,4\nBo,5,6\n")


def test_the_report_opens_with_what_was_read():
    dice = random.Random(1)
    rows = [[n, *dice.choices(range(1, 7), k=12)] for n in range(1, 11)]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    said = "120 rolls from columns B to M; column A left out as row numbers.\n"
    assert str(rollin.fit("d6", text)).startswith(said)
    assert rollin.fit("d6", "# May 3\nRoll,Page\n3,41\nNA,41\n4,45\nSum,7\n").notes == (
        "2 rolls from column Roll; column Page left out as numbers that d6 does not give; line 1"
        " left out as a comment; line 2 left out as a heading; line 6 left out as a total; 1 cell"
        " left out as missing.",
    )


def test_row_numbers_are_never_taken_for_the_faces_of_weldons_dice():
    counts = [185, 1149, 3265, 5475, 6114, 5194, 3067, 1331, 403, 105, 14, 4]
    rows = "".join(f"{hits + 1},{hits},{count}\n" for hits, count in enumerate(counts))
    odds, truth = rollin.odds("count(12d6 >= 5)"), dict(enumerate(counts))
    for header in ("row,hits,Freq\n", '"","hits","Freq"\n'):
        for column in (None, "Freq", "hits,Freq", ["Freq", "hits"]):
            assert rollin.fit(odds, header + rows, counts=True, column=column).seen.counts == truth
    with pytest.raises(LayoutError, match="faces could be in any of columns A and B"):
        rollin.fit(odds, rows, counts=True, column="C")


NAMES = ["Ann", "Bo Li", "Cy", "Dee", "Max", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou"]
LEADS = {
    "": None,
    "Name": lambda at, dice: NAMES[at % 12],
    "Trial": lambda at, dice: at + 1,
    "Seat": lambda at, dice: at,
    "Group": lambda at, dice: at // 3 + 1,
    "Table": lambda at, dice: at % 4 + 1,
    "Team": lambda at, dice: f"Team {at + 1}",
    "Badge": lambda at, dice: dice.randrange(10_000, 99_999),
    "Date": lambda at, dice: f"2024-05-{at % 28 + 1:02}",
}


def written(dice, rows, header):
    """The rows as someone might save them, with a title and a repeated header or without."""
    separator = dice.choice([",", ", ", ";", "\t", " ", " | "])
    if separator == " ":
        header = header and [str(each).replace(" ", "") for each in header]
    body = [separator.join(map(str, row)) for row in rows]
    top = [dice.choice(["Dice lab", "Period 3", "My 20 rolls, 3 May"])] * (dice.random() < 0.3)
    top += [separator.join(map(str, header))] if header else []
    if top and len(body) > 5 and dice.random() < 0.2:
        body[3:3] = top
    return dice.choice(["\n", "\r\n", "\n\n"]).join([*top, *body, ""])


def sheet_of_rolls(dice, sides):
    height, width = dice.choice([3, 4, 6, 10, 20, 40]), dice.choice([1, 1, 2, 3, 6, 10])
    weights = [1] * (sides - 1) + [dice.choice([1, 1, 4])]
    rows = [dice.choices(range(1, sides + 1), weights, k=width) for _ in range(height)]
    truth = Counter(each for row in rows for each in row)
    series = [f"Roll {at + 1}" for at in range(width)]
    header = dice.choice([None, None, series if width > 1 else ["Roll"], NAMES[:width]])
    if width > 1 and dice.random() < 0.2:
        rows, header = [[*row, sum(row)] for row in rows], header and [*header, "Total"]
    # Three rows of group 1 are just three ones, unless a header says what they are.
    if lead := dice.choice([e for e in LEADS if header or height > 3 or e != "Group"]):
        rows = [[LEADS[lead](at, dice), *row] for at, row in enumerate(rows)]
        header = header and [lead, *header]
        if lead == "Name" and width > 2 and not header and dice.random() < 0.5:
            header = [lead, *range(1, width + 1)]
        elif lead in ("Name", "Team") and not header and dice.random() < 0.5:
            rows = [[f"{name}: {first}", *others] for name, first, *others in rows]
    return written(dice, rows, header), truth


def sheet_of_counts(dice, sides):
    truth = Counter(dice.choices(range(1, sides + 1), k=sides * dice.choice([2, 5, 2_000])))
    faces = dice.choice([sorted(truth), range(1, sides + 1), range(sides, 0, -1)])
    rows = [[face, truth[face]] for face in faces]
    header = dice.choice([None, ["Face", "Count"], ["Roll", "Ann"], ["x", "Freq"]])
    if dice.random() < 0.3:
        rows, header = [[at, *row] for at, row in enumerate(rows, 1)], header and ["", *header]
    elif header and dice.random() < 0.3:
        rows, header = list(zip(header, *rows, strict=True)), None
    return written(dice, rows, header), truth


def readings(odds, text, options, depth=3):
    """The counts, or those of every offer if the sheet is asked about."""
    try:
        return [rollin.fit(odds, text, **options).seen.counts]
    except LayoutError as error:
        offers = [options | each.changes for each in error.offers if depth]
        return [
            None,
            *(found for each in offers for found in readings(odds, text, each, depth - 1)),
        ]


@pytest.mark.parametrize("sides", [6, 20])
@pytest.mark.parametrize(
    ("make", "options", "least"),
    [(sheet_of_rolls, {}, 0.5), (sheet_of_counts, {"counts": True}, 0.8), (sheet_of_counts, {}, 0)],
)
def test_a_generated_sheet_is_read_rightly_or_has_the_right_offer(sides, make, options, least):
    odds, read, sheets = rollin.odds(f"d{sides}"), 0, 150
    for seed in range(sheets):
        text, truth = make(random.Random(seed), sides)
        first, *offered = readings(odds, text, options)
        assert first == truth or (first is None and truth in offered), text
        read += first is not None
    assert read >= least * sheets
