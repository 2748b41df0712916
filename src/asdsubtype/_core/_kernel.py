"""The decorator that compiles a loop and caches it on disk."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

from asdsubtype._core import lanes

F = TypeVar("F", bound=Callable[..., Any])


class _CompilationNotice(event.Listener):
    """Explain the wait, once, when a kernel is not in the cache."""

    given = False

    def on_start(self, event: Any) -> None:
        if not self.given and event.data["dispatcher"].py_func.__module__.startswith("asdsubtype."):
            self.given = True
            logging.getLogger("asdsubtype").warning(
                "asdsubtype is compiling this method for your machine. That takes some seconds, "
                "once."
            )

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())


def kernel(function: F) -> F:
    """Compile `function` with numba: cached on disk, and free of the GIL.

    numba invalidates its cache only when the kernel's own file changes, so a caller would go on
    running an old helper or constant from another file, even after an upgrade. numba names cache
    files after ``__qualname__``; a digest there of all that gets compiled in prevents this.
    Kernels must therefore import helpers and constants by name, at the top of their file.
    """
    return _compile(function, forceinline=False)


def inlined(function: F) -> F:
    """Compile a helper of an inner loop, to be pasted into the kernels that call it."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


def lean(function: F) -> F:
    """Compile a kernel that makes no arrays, and so need not count references to any.

    Each count is an atomic operation, which can cost more than a small loop's own work.
    """
    return _compile(function, forceinline=False, _nrt=False)


def lean_inlined(function: F) -> F:
    """Compile a helper of a `lean` kernel's inner loop."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True, _nrt=False)


def _compile(function: F, **options: Any) -> F:
    function.__qualname__ += "_" + _digest(function)
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return cast(F, numba.njit(**options)(function))


def _digest(function: Callable[..., Any]) -> str:
    """Hash the function's file, how it is compiled, and the kernels and constants it can see."""
    digest = hashlib.sha256(repr(vars(numba.config)["BOUNDSCHECK"]).encode())
    for path in (function.__code__.co_filename, __file__, lanes.__file__):
        digest.update(Path(path).read_bytes())
    for name, value in function.__globals__.items():
        if is_jitted(value):
            digest.update(value.py_func.__qualname__.encode())  # ends in that kernel's own digest
        elif name.isupper() and isinstance(value, int | float | tuple):
            digest.update(repr(value).encode())
    return digest.hexdigest()[:12]
