"""The array types that the models pass around, and the decorator that compiles their kernels."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler import Compiler
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Singles: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Areas: TypeAlias = NDArray[np.int64]
"""Rectangles of pixels, a row each: top, bottom, left and right, the second of each pair one past the last."""
Records: TypeAlias = NDArray[np.void]
"""Make those that are passed to kernels every frame in Python. One that a cached kernel made has a copy of the dtype,
which numba compares field by field at each call."""
Real: TypeAlias = Any
"""A number inside a kernel, in whatever precision it was given: single, in the loops that vectorise."""
Record: TypeAlias = Any
"""One row of `Records`. Inside a kernel its fields are attributes."""

_Function = TypeVar("_Function", bound=Callable[..., object])

# Enough freedom for LLVM to vectorise sums and clamps, while infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "nnan"}


_OPTIONS = {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile with numba, cached on disk and free of the GIL.

    The cache watches only the kernel's own file: after editing what kernels in other files use, delete `__pycache__`.
    """
    return cast(_Function, numba.njit(**_OPTIONS)(function))


class _WithoutAliases(Compiler):  # type: ignore[misc]  # numba has no annotations
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def pixel_kernel(function: _Function) -> _Function:
    """As `kernel`, with the promise of C's `restrict`: no array or record that it writes overlaps another argument.

    Without that, LLVM tests for overlap before each short loop, and reads every field again after each store.
    """
    return cast(_Function, numba.njit(**_OPTIONS, pipeline_class=_WithoutAliases)(function))


@kernel
def upto(start: int, stop: int) -> range:
    """Unsigned indices, which numba does not test for wrapping round. That test keeps a loop from vectorising."""
    return range(np.uint64(start), np.uint64(stop))


@pixel_kernel
def clear(plane: Bytes | Singles, areas: Areas) -> None:
    """A map that is kept, and cleared only where it was drawn on, leaves the processor's cache to other things."""
    for area in range(len(areas)):
        for y in upto(areas[area, 0], areas[area, 1]):
            for x in upto(areas[area, 2], areas[area, 3]):
                plane[y, x] = 0


def extended(records: Records, room: int) -> Records:
    """A copy with `room` blank rows after it. NumPy copies records field by field, ten times slower than as bytes."""
    return np.frombuffer(bytearray(records.tobytes()) + bytes(room * records.itemsize), records.dtype)
