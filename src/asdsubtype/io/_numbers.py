"""Read numbers as people write them, and refuse those that could mean two things."""

import re
from contextlib import suppress

import numpy as np

from asdsubtype._core import Floats

OTHER_MARK = {".": ",", ",": "."}
SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
MINUS = "\N{MINUS SIGN}"
# A longer whole number is an identifier, which a float would round.
MAX_DIGITS = 15

_PATTERNS = {
    mark: re.compile(
        rf"[-+{MINUS}]?(([1-9]\d{{0,2}}([{other}{SPACERS}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"(e[-+]?\d+)?|[-+]?inf",
        re.ASCII | re.IGNORECASE,
    )
    for mark, other in OTHER_MARK.items()
}
_TO_PYTHON = {
    mark: str.maketrans(mark + MINUS, ".-", other + SPACERS) for mark, other in OTHER_MARK.items()
}


def parse_numbers(texts: list[str], mark: str) -> Floats | None:
    """Read all of `texts` with the decimal `mark`, or give None if any is not such a number."""
    numbers = None
    if not "".join(texts).strip("0123456789-" + "." * (mark == ".")):  # the usual case, quickly
        with suppress(ValueError):
            numbers = np.array(texts, float)
    elif all(map(_PATTERNS[mark].fullmatch, texts)):
        numbers = np.array([text.translate(_TO_PYTHON[mark]) for text in texts], float)
    if numbers is None or any(
        texts[i].isdigit() for i in np.flatnonzero(numbers >= 10**MAX_DIGITS)
    ):
        return None
    return numbers


def decimal_mark(columns: dict[str, list[str]], customary: str) -> str:
    """Tell the decimal mark from the columns that can be read in only one way.

    "1,234" can be read in two. Its comma is taken to group thousands only if other columns
    show a decimal point, and that is also `customary` for this kind of file; and so for "1.234".
    """
    if customary == "." and not any("," in "".join(texts) for texts in columns.values()):
        return "."
    votes, ambiguous = {".": 0, ",": 0}, {}
    for name, texts in columns.items():
        point, comma = parse_numbers(texts, "."), parse_numbers(texts, ",")
        if (point is None) != (comma is None):
            votes["." if comma is None else ","] += 1
        elif point is not None and comma is not None and (point != comma).any():
            ambiguous[name] = texts[np.argmax(point != comma)]
    voted = max(votes, key=votes.__getitem__) if votes["."] != votes[","] else None
    if voted != customary:
        _refuse_thousands(ambiguous, OTHER_MARK[voted or customary])
    return voted or customary


def _refuse_thousands(examples: dict[str, str], mark: str) -> None:
    for name, text in examples.items():
        if mark in text:
            raise ValueError(
                f"Column {name!r} holds {text!r}, in which {mark!r} could mark decimals or "
                'thousands. Say which is the decimal mark: decimal="." or ",", or --decimal.'
            )
