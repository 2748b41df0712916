"""Run calls on whichever joblib backend is active: threads, processes or a dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from joblib import parallel_config
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_lock = threading.Lock()
_blas_limits: list[Any] = []


def in_parallel(
    function: Callable[..., T],
    calls: Iterable[tuple[Any, ...]],
    n_jobs: int | None,
    compiled: bool = True,
) -> Iterator[T]:
    """Call `function` with each tuple of arguments. Yield in order, as results come if possible."""
    can_stream = get_active_backend()[0].supports_return_generator
    parallel = Parallel(
        n_jobs,
        prefer="threads" if compiled else "processes",
        return_as="generator" if can_stream else "list",
    )
    with _one_blas_thread():
        yield from parallel(delayed(_run)(function, *arguments) for arguments in calls)


def share(data: T) -> T:
    """Give an argument for many calls of `in_parallel`, which reaches each dask worker only once.

    joblib would send an object with every call, or scatter an array, which is lost if its worker
    dies. The result of a task is fetched once by each worker, and is made again if it is lost.
    """
    client = getattr(get_active_backend()[0], "client", None)
    if client is None:
        return data
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(partial(_unchanged, data), pure=False)


def interruptibly(function: Callable[..., T], *arguments: Any) -> T:
    """Wait for one long compiled call in such a way that Ctrl-C ends the wait.

    A kernel cannot be stopped, so it then finishes in the background, and its result is dropped.
    """
    if threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.2)  # on Windows, an endless wait ignores Ctrl-C
    return future.result()


def _run(function: Callable[..., T], *arguments: Any) -> T:
    # If a cluster has shrunk to one thread, joblib calls this here, and shared data must come back.
    values = [a.result() if type(a).__module__ == "distributed.client" else a for a in arguments]
    with _one_blas_thread(), parallel_config(backend="sequential"):  # inner loops stay here
        return function(*values)


def _unchanged(data: T) -> T:
    return data


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Keep BLAS from adding its threads to ours, until the last of any concurrent loops ends.

    This holds for one worker too, because BLAS rounds differently with more threads.
    """
    with _lock:
        _blas_limits.append(None if _blas_limits else _pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if (limit := _blas_limits.pop()) is not None:
                limit.restore_original_limits()


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
