"""Settings shared by the tests, the docstrings and the manual."""

import os

import matplotlib.pyplot as plt
import pytest

# Before numba is imported: a stray index in a kernel then raises, instead of reading other memory.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
plt.switch_backend("Agg")


@pytest.fixture(autouse=True)
def close_figures():
    """Leave no figure open for the next test."""
    yield
    plt.close("all")
