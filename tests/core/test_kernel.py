import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from asdsubtype._core import kernel, lanes
from asdsubtype._core.lanes import (
    LANES,
    lane_min,
    lane_sum,
    load,
    maximum,
    minimum,
    root,
    splat,
    store,
    transpose,
    where_equal,
    where_less,
)

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="tests the compiler")

HELPER = """
from asdsubtype._core import kernel
OFFSET = {offset}
@kernel
def helper():
    return {value}
"""
CALLER = """
from asdsubtype._core import kernel
from helpers import OFFSET, helper
@kernel
def caller():
    return helper() + OFFSET
print(caller(), sum(caller.stats.cache_hits.values()))
"""


def test_cache_is_used_until_a_helper_or_constant_in_another_file_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}

    def result_and_hits(value, offset):
        (tmp_path / "helpers.py").write_text(HELPER.format(value=value, offset=offset))
        command = [sys.executable, "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert result_and_hits(1, 10) == ["11", "0"]
    assert result_and_hits(1, 10) == ["11", "1"]
    assert result_and_hits(2, 10) == ["12", "0"]
    assert result_and_hits(2, 20) == ["22", "0"]


def test_kernel_runs_when_no_cache_folder_is_writable(monkeypatch):
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", _refuse)

    @kernel
    def double(x):
        return 2 * x

    assert double(21) == 42
    assert double.stats.cache_path is None


def _refuse(self):
    raise PermissionError


def every_operation(A, out):
    a, b = load(A, 0, 3), load(A, 1, 1)
    store(out, 0, 0, (a + b) * 2 - a / (b + 1))
    store(out, 1, 0, minimum(a, b) + 10 * maximum(a, b))
    store(out, 2, 0, where_less(a, b, root(a), -1))
    store(out, 3, 0, where_equal(a, b, splat(A, 7), b))
    return lane_sum(a), lane_min(b + 1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vector_instructions_do_what_their_python_bodies_do(dtype):
    A = np.random.default_rng(0).integers(0, 4, (2, 20)).astype(dtype)
    compiled, interpreted = np.empty((2, 4, LANES), dtype)
    assert numba.njit(every_operation)(A, compiled) == every_operation(A, interpreted)
    assert_allclose(compiled, interpreted, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_block_of_chosen_rows_is_transposed(dtype):
    rng = np.random.default_rng(0)
    A, rows = rng.random((40, 24)).astype(dtype), rng.integers(20, size=19).astype(np.uint32)
    expected = A.copy()
    transpose(expected, rows, 3, 5, 22)
    numba.njit(lambda A, rows: transpose(A, rows, 3, 5, 22))(A, rows)
    assert_allclose(A, expected, rtol=0)


def test_padded_rows_hold_whole_pairs_of_vectors():
    for n in range(1, 200):
        assert lanes.padded_width(n) >= max(range(0, n, 2 * LANES)) + 2 * LANES
