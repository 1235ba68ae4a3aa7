"""Which options a student meant, however they wrote it."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np


def letters_of(options: Sequence[str]) -> str:
    return ascii_lowercase[: len(options)]


def chosen(answer: Any, options: Sequence[str]) -> set[str] | None:
    """The letters that `answer` names, by letter or by an option's text. None if any part of it names no option."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, list | tuple | set):
        return _joined([chosen(item, options) for item in answer])
    # A number is never a place in the list, since nobody can tell if it counts from 0 or from 1.
    if not isinstance(answer, str | int | float):
        return None
    if letter := _one(str(answer), options):
        return {letter}
    if not isinstance(answer, str):
        return None
    words = [word for word in re.split(r"[\s,;&+/]+", answer.casefold()) if word not in ("", "and")]
    if len(words) == 1 and len(set(words[0])) == len(words[0]):
        words = list(words[0])  # as in "ac"
    named = (_letter(word, options) for word in words)
    return _joined([{letter} if letter else None for letter in named]) if words else set()


def _joined(parts: list[set[str] | None]) -> set[str] | None:
    return None if None in parts else {letter for part in parts for letter in part or ()}


def _one(text: str, options: Sequence[str]) -> str | None:
    """A letter is read as a letter, even where it is also some option's text."""
    if letter := _letter(text, options):
        return letter
    lettered = list(zip(letters_of(options), options, strict=True))
    exact = [letter for letter, option in lettered if option == text]
    loose = [letter for letter, option in lettered if _plain(option) == _plain(text)]
    if both := re.fullmatch(r"\(?([a-z])[).:] ?(.+)", _plain(text)):
        loose += [letter for letter, option in lettered if (letter, _plain(option)) == both.groups()]
    return exact[0] if exact else loose[0] if len(loose) == 1 else None


def _letter(text: str, options: Sequence[str]) -> str | None:
    found = re.fullmatch(r"(?:option )?[(\[]?([a-z])[)\]:]?", _plain(text))
    return found[1] if found and found[1] in letters_of(options) else None


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
