"""Sparse distributed representations, and the exact arithmetic that the parts share."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from hebbtrack_models.arrays import Integers

Sdr: TypeAlias = Integers
"""The indices of the bits that are on, in ascending order."""
Words: TypeAlias = NDArray[np.uint64]
"""Bits packed along the last axis: bit i is bit i % 64 of word i // 64."""
Word: TypeAlias = Any

WORD_BITS = 64
ONE = np.uint64(1)  # with a plain 1, numba would make a word signed or a float
EPSILON = np.float32(1e-6)  # htm.core's allowance when it compares permanences

_Function = TypeVar("_Function", bound=Callable[..., object])


def exact_kernel(function: _Function) -> _Function:
    """As `arrays.kernel`, but every operation is rounded as it is written: one last bit can change a winner."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def _emit_count(_typing: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


count_ones: Callable[[Word], int] = intrinsic(_emit_count)
"""The processor's own count of the bits that are on in a word. Only kernels can call it."""


@exact_kernel
def word_count(bits: int) -> int:
    return (bits + WORD_BITS - 1) // WORD_BITS


@exact_kernel
def pack(active: Integers, bits: int) -> Words:
    words = np.zeros(word_count(bits), np.uint64)
    for index in active:
        words[index // WORD_BITS] |= ONE << np.uint64(index % WORD_BITS)
    return words
