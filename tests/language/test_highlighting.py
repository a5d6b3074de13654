"""The colours that editors give agree with what the engine's own lexer reads."""

import json
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from pygments.token import Keyword, Name, Number, String, Text

from rollin.errors import Place
from rollin.highlighting.pygments_lexer import DiceLexer
from rollin.syntax.dialects import DEFAULT
from rollin.syntax.lexer import Lexer

ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("examples/**/*.dice"), *ROOT.glob("src/rollin/labs/*.dice")])
LETTERS = {
    Number.Dice: "D",
    Number: "9",
    Keyword: "K",
    Name.Label: "L",
    Name.Builtin: "B",
    Name.Function: "F",
    Name: "n",
    String.Interpol: "H",
    String.Escape: "E",
    String: "S",
}
# Under each text is a letter for the colour of each of its characters.
HARD = r"""
4d6kh3 + d% - 4dF + dF.1 + 2D20KL1 + 4d6 kh3
DDDDDD . DD . DDD . DDDD . DDDDDDD . DDD DDD
3d{1, 2..4}kh1 + (n)d6 + 2d(n)! + {d8!!, d6}kh1
DD.9. 9..9.DDD . .n.DD . DD.n.D . .DDDD. DD.DDD
d6!>=5 + d6! >= 5 + d10!>=again + 2d6ro<=(t) + d6ro2..5
DDDDDD . DDD .. 9 . DDDDDDDDDDD . DDDDDDD.n. . DDDDDDDD
die = d + d6_total + dfs2x_ + d20roll + nd6 + dé
nnn . n . nnnnnnnn . nnnnnn . nnnnnnn . nnn . nn
for d in 1..6: say 1_000 + .5 + 1e6
KKK n KK 9..9. KKK 99999 . 99 . 999
result = seed + choose; result result
nnnnnn . nnnn . nnnnnn. KKKKKK nnnnnn
if x: choose hidden in {1: result}; output + 1
KK n. KKKKKK nnnnnn KK .9. nnnnnn.. nnnnnn . 9
hidden choose x in t; text loose; text += named
KKKKKK KKKKKK n KK n. KKKK nnnnn. nnnn .. nnnnn
OUTPUT max(f(max)) named 'a' if true else(x)
KKKKKK BBB.F.nnn.. KKKKK SSS KK KKKK KKKK.n.
say "{{#}} {d6 + t["a"]:>4}\n it's" # d6 "
KKK SEESEE HDD . n.SSS.HHHHEE SSSSS . .. .
2d6 [Bob's #1] + t[i] + (d4) [if]
DDD LLLLLL LLL . n.n. . .DD. LLLL
""".strip().splitlines()
CASES = list(zip(HARD[::2], HARD[1::2], strict=True))


def colours(source):
    tokens = DiceLexer().get_tokens_unprocessed(source)
    return [token for _, token, text in tokens for _ in text]


def letter(token):
    return next((each for kind, each in LETTERS.items() if token in kind), ".")


@pytest.mark.parametrize(("source", "expected"), CASES)
def test_hard_cases(source, expected):
    found = zip(source, colours(source), strict=True)
    assert "".join(" " if sign == " " else letter(token) for sign, token in found) == expected


def test_brackets_go_on_past_a_line_and_text_does_not():
    found = "".join(map(letter, colours('[\nseed\n]\nsay "a{b\nseed 1')))
    assert found == "..nnnn...KKK.SSHn.KKKK.9"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_file_is_coloured_as_the_engine_reads_it(file):
    source = file.read_text(encoding="utf-8")
    found = colours(source)
    assert len(found) == len(source)
    assert Text not in found
    allowed = {"NAME": "nBF", "NUMBER": "9D", "DIE": "D", "D": "D", "MODIFIER": "D", "WORDS": "SE"}
    allowed |= {"QUOTE": "S", "END_QUOTE": "S", "HOLE": "H", "END_HOLE": "H", "FORMAT": "H"}
    for kind, _, place, _ in Lexer(Place(source, 0, len(source)), DEFAULT).read():
        wanted = "K" if kind.islower() else allowed.get(kind) if kind.isupper() else "."
        if wanted:
            assert letter(found[place.start]) in wanted, (place.line, place.text)


def test_pygments_finds_the_lexer_by_its_entry_point(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [(name, target)] = project["entry-points"]["pygments.lexers"].items()
    (installed := tmp_path / "colours-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: colours\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[pygments.lexers]\n{name} = {target}\n")
    code = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from pygments.lexers import *;"
        "from pygments.lexers import get_lexer_for_filename as for_file;"
        "print(get_lexer_by_name('dice'), get_lexer_by_name('rollin'), for_file('pig.dice'))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).count("DiceLexer") == 3


def test_rollin_does_not_import_pygments():
    code = "import rollin.page.controls, sys; assert 'pygments' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_textmate_grammar_is_up_to_date():
    script = runpy.run_path(str(ROOT / "editors" / "grammar.py"))
    written = script["TARGET"].read_text(encoding="utf-8")
    assert written == script["grammar"](), "run python editors/grammar.py"


def test_the_extension_names_files_that_it_has():
    folder = ROOT / "editors" / "vscode"
    offered = json.loads((folder / "package.json").read_bytes())["contributes"]
    [language], [grammar] = offered["languages"], offered["grammars"]
    assert json.loads((folder / language["configuration"]).read_bytes())
    assert json.loads((folder / grammar["path"]).read_bytes())["scopeName"] == grammar["scopeName"]
