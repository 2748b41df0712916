"""The API reference is complete, and each entry has an example."""

import doctest
import pkgutil
import re
from pathlib import Path

import pytest

import asdsubtype

ENTRIES = re.findall(
    r"^   ([\w.]+)$", (Path(__file__).parents[1] / "docs/api.rst").read_text(), re.M
)


def test_every_top_level_name_is_listed():
    assert {name for name in asdsubtype.__all__ if callable(getattr(asdsubtype, name))} <= set(
        ENTRIES
    )


@pytest.mark.parametrize("name", ENTRIES)
def test_entry_has_an_example(name):
    entry = pkgutil.resolve_name(f"asdsubtype.{name}")
    example = doctest.DocTestParser().get_doctest(entry.__doc__, {}, name, None, None)
    assert example.examples
    if hasattr(entry, "__signature__"):  # made from a table, where pytest's doctests cannot see it
        assert doctest.DocTestRunner().run(example).failed == 0
