"""Progress of resampling loops. The one module that uses scikit-learn's experimental callbacks."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sklearn.callback import CallbackSupportMixin, with_callbacks
from tqdm import tqdm

__all__ = ["CallbackSupportMixin", "Progress", "with_callbacks"]

T = TypeVar("T")
SECONDS_BEFORE_BAR = 2


class Progress:
    """Reports finished blocks: to the estimator's callbacks if it has any, else on a bar."""

    def __init__(self, estimator: Any = None, context: Any = None) -> None:
        self._estimator, self._context = estimator, context

    @classmethod
    @contextmanager
    def of_fit(cls, estimator: Any) -> Iterator["Progress"]:
        """Span one `fit`, which must be decorated with `fit_method`."""
        context = estimator._init_callback_context(max_subtasks=None)
        context.call_on_fit_task_begin(estimator=estimator)
        yield cls(estimator, context) if hasattr(estimator, "_skl_callbacks") else cls()
        context.call_on_fit_task_end(estimator=estimator)

    def track(self, blocks: Iterable[T], sizes: Sequence[int], name: str) -> Iterator[T]:
        """Pass `blocks` through, counting each as `sizes` says."""
        if self._context is None:
            return _on_bar(blocks, sizes, name)
        return self._to_callbacks(blocks, len(sizes), name)

    def _to_callbacks(self, blocks: Iterable[T], n_blocks: int, name: str) -> Iterator[T]:
        loop = self._context.subcontext(task_name=name, max_subtasks=n_blocks)
        loop.call_on_fit_task_begin(estimator=self._estimator)
        for block in blocks:
            task = loop.subcontext(task_name="block")
            task.call_on_fit_task_begin(estimator=self._estimator)
            task.call_on_fit_task_end(estimator=self._estimator)
            yield block
        loop.call_on_fit_task_end(estimator=self._estimator)


def _on_bar(blocks: Iterable[T], sizes: Sequence[int], name: str) -> Iterator[T]:
    if not _someone_is_watching():
        yield from blocks
        return
    with tqdm(desc=name, total=sum(sizes), delay=SECONDS_BEFORE_BAR, leave=False) as bar:
        for block, size in zip(blocks, sizes, strict=True):
            bar.update(size)
            yield block


def _someone_is_watching() -> bool:
    """Tell a terminal or notebook from a log file or one of a grid search's workers."""
    return (
        ("ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty()))
        and threading.current_thread() is threading.main_thread()
        and multiprocessing.current_process().name == "MainProcess"
    )
