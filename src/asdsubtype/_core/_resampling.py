"""Resampling in seeded blocks, with results that do not depend on how the blocks are run."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

from asdsubtype._core._parameters import check_count
from asdsubtype._core._progress import CallbackSupportMixin, Progress
from asdsubtype._core._types import Seed

T = TypeVar("T")

# About 20 ms: long enough to hide joblib's overhead, short enough for Ctrl-C and even sharing.
OPERATIONS_PER_BLOCK = 100_000_000


def block_size_for(operations: float, most: int = 1024) -> int:
    """Choose how many resamples go in a block, from a rough count of one's arithmetic."""
    return int(np.clip(OPERATIONS_PER_BLOCK / operations, 1, most))


def in_parallel(calls: Iterable[Any], n_jobs: int | None, compiled: bool = True) -> Iterator[Any]:
    """Run delayed calls, and yield their results in order, as they come if the backend can."""
    can_stream = get_active_backend()[0].supports_return_generator
    return Parallel(
        n_jobs,
        prefer="threads" if compiled else "processes",
        return_as="generator" if can_stream else "list",
    )(calls)


@dataclass(frozen=True)
class Resampler:
    """The random streams, workers and progress display of one fit.

    Attributes
    ----------
    seed : int
        Passed as `random_state`, it repeats the fit.
    n_jobs : int or None
        Workers, as in joblib.
    """

    seed: int
    n_jobs: int | None = None
    progress: Progress = field(default_factory=Progress, repr=False)

    @classmethod
    def from_random_state(
        cls, random_state: Seed, n_jobs: int | None = None, progress: Progress | None = None
    ) -> "Resampler":
        """Fix the seed: the integer given, or one drawn from the generator or from entropy."""
        if random_state is None or isinstance(
            random_state, np.random.Generator | np.random.RandomState
        ):
            random_state = int(np.random.default_rng(random_state).integers(2**32))
        check_count("random_state", random_state, 0)
        return cls(int(random_state), n_jobs, progress or Progress())

    def rng(self, stream: str, block: int = 0) -> np.random.Generator:
        """Make a generator that is independent of those of every other name and block."""
        key = (zlib.crc32(stream.encode()), block)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def map(
        self,
        stream: str,
        function: Callable[..., T],
        *arguments: Any,
        n_resamples: int,
        block_size: int,
        compiled: bool = True,
    ) -> Iterator[T]:
        """Yield ``function(*arguments, size=, rng=)`` for each block of resamples, in order.

        Parameters
        ----------
        stream : str
            Names the random stream and the progress bar.
        function : callable
            A module-level Python function, so that it can travel to any worker. Never a kernel,
            which would arrive without its cache.
        *arguments
            Pass large arrays here, unwrapped: dask then sends them to each worker once.
        n_resamples, block_size : int
            The block size shapes the random stream, so it must not depend on `n_jobs`.
        compiled : bool, default=True
            Whether `function` releases the GIL. If so threads are preferred, else processes.
        """
        sizes = [min(block_size, n_resamples - done) for done in range(0, n_resamples, block_size)]
        calls = (
            delayed(function)(*arguments, size=size, rng=self.rng(stream, block))
            for block, size in enumerate(sizes)
        )
        return self.progress.track(in_parallel(calls, self.n_jobs, compiled), sizes, stream)


class ResamplingMixin(CallbackSupportMixin):
    """For estimators with `random_state` and `n_jobs`, whose `fit` is `with_callbacks`."""

    random_state: Seed
    n_jobs: int | None

    @contextmanager
    def _resampling(self) -> Iterator[Resampler]:
        with Progress.of_fit(self) as progress:
            yield Resampler.from_random_state(self.random_state, self.n_jobs, progress)
