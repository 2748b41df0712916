"""Resampling in seeded blocks, with results that do not depend on how the blocks are run."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from asdsubtype._core._types import Seed
from asdsubtype._core.inputs._parameters import check_count
from asdsubtype._core.resampling._progress import CallbackSupportMixin, Progress
from asdsubtype._core.resampling._workers import in_parallel, share

T = TypeVar("T")

# About 20 ms: long enough to hide joblib's overhead, short enough for Ctrl-C and even sharing.
OPERATIONS_PER_BLOCK = 100_000_000


def block_size_for(operations: float, most: int = 1024) -> int:
    """Choose how many resamples go in a block, from a rough count of one's arithmetic."""
    return int(np.clip(OPERATIONS_PER_BLOCK / operations, 1, most))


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
            The same for every block. Dask sends them to each worker once.
        n_resamples, block_size : int
            The block size shapes the random stream, so it must not depend on `n_jobs`.
        compiled : bool, default=True
            Whether `function` releases the GIL. If so threads are preferred, else processes.
        """
        sizes = [min(block_size, n_resamples - done) for done in range(0, n_resamples, block_size)]
        job = share(partial(function, *arguments))
        calls = ((job, size, self.rng(stream, block)) for block, size in enumerate(sizes))
        return self.progress.track(
            in_parallel(_run_block, calls, self.n_jobs, compiled), sizes, stream
        )


def _run_block(job: Callable[..., T], size: int, rng: np.random.Generator) -> T:
    return job(size=size, rng=rng)


class ResamplingMixin(CallbackSupportMixin):
    """For estimators with `random_state` and `n_jobs`, whose `fit` is a `fit_method`."""

    random_state: Seed
    n_jobs: int | None

    @contextmanager
    def _resampling(self) -> Iterator[Resampler]:
        with Progress.of_fit(self) as progress:
            resampler = Resampler.from_random_state(self.random_state, self.n_jobs, progress)
            self.seed_ = resampler.seed
            yield resampler
