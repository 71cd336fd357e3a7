"""The array types that the models pass around, and the decorator that compiles their kernels."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Singles: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[np.void]
Real: TypeAlias = Any
"""A number inside a kernel, in whatever precision it was given: single, in the loops that vectorise."""
Record: TypeAlias = Any
"""One row of `Records`. Inside a kernel its fields are attributes."""

_Function = TypeVar("_Function", bound=Callable[..., object])

# Enough freedom for LLVM to vectorise sums and clamps, while infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "nnan"}


def kernel(function: _Function) -> _Function:
    """Compile with numba, cached on disk and free of the GIL.

    The cache watches only the kernel's own file: after editing what kernels in other files use, delete `__pycache__`.
    """
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))
