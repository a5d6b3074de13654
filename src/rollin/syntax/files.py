"""Where the text for a `use` line comes from: the disk at first, and a record of that ever after.

Only `on_disk` reads files, and only a caller that was given a path calls it. So text that merely
has a file's name can never make Rollin read one.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from rollin.errors import InputError, did_you_mean
from rollin.syntax.decoding import read_text


class UsedFile(NamedTuple):
    user: str | None
    """The name of the file that has the `use` line."""
    written: str
    """What that line has in quotes."""
    name: str
    """The same for every way of writing one file."""
    text: str


Fetch: TypeAlias = Callable[[str | None, str], UsedFile]
"""Finds a file from its `user` and how it is `written`."""


def on_disk(first: Path, most: int) -> Fetch:
    """Reads what the file `first` uses: each file once, and no more than `most` characters."""
    known = {os.path.realpath(first): (str(first), "")}

    def fetch(user: str | None, written: str) -> UsedFile:
        path = Path(user or first).parent / written
        if (real := os.path.realpath(path)) not in known:
            _must_be_a_file(path)
            short = os.path.normpath(path)  # Past a link, `..` may lead elsewhere.
            name = short if os.path.realpath(short) == real else str(path)
            known[real] = name, read_text(path, most)
        return UsedFile(user, written, *known[real])

    return fetch


def on_record(files: Iterable[UsedFile]) -> Fetch | None:
    """Gives the same files again. With none, the source may use none."""
    known = {(each.user, each.written): each for each in files}

    def fetch(user: str | None, written: str) -> UsedFile:
        if (user, written) not in known:
            raise InputError(f"{written} was not read with this experiment")
        return known[user, written]

    return fetch if known else None


def _must_be_a_file(path: Path) -> None:
    """A pipe or a device is refused too, since reading one may never end."""
    beside: list[str] = []
    with suppress(OSError):
        if path.is_file():
            return
        if path.exists():
            raise InputError(f"{path} is {'a folder, ' * path.is_dir()}not a file")
        beside = [each.stem for each in path.parent.glob("*.dice")]
    near = did_you_mean(path.stem, beside)
    hint = near[:-1] + ".dice?" if near else "a file is looked for beside the file that uses it"
    raise InputError(f"there is no file {path}", hint=hint)
