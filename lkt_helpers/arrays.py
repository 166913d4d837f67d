"""Array types, and the one way in which hot loops are compiled."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """Compile a loop on its first call. It runs without the GIL and is kept on disk."""
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Function, jit()(function))


def step(function: Function) -> Function:
    """Let compiled loops call a small function, which stays plain Python for everyone else."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def sigmoid(logit: Any) -> Any:
    return 1 / (1 + np.exp(np.minimum(-logit, 700)))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    shown = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(__package__) and not self.shown:
            self.shown = True
            sys.stdout.write("Compiling lkt_helpers' inner loops, once, for this computer.\n")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
