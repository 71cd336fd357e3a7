import numba
from numba.core import event
from numba.extending import overload

from hebbtrack_workers.hosting.compiling import Compiling


def test_it_is_true_while_a_kernel_compiles():
    compiling, seen = Compiling(), []

    def one(): ...

    @overload(one)
    def typed_one():
        seen.append(bool(compiling))
        return lambda: 1

    numba.njit(lambda: one())()
    event.unregister("numba:compiler_lock", compiling)
    assert (seen[0], bool(compiling)) == (True, False)
