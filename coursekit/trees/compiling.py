"""How the loops that grow trees are compiled. None of them allocates memory."""

from typing import Any

from numba import njit
from numba.extending import register_jitable

from coursekit.compiling import compiled

# With nothing allocated, Numba need not count references to every slice that a loop takes.
OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}

# A loop that Python calls.
outer_loop = compiled(**OPTIONS)
# A part of such a loop. In a small node a call would outlast the work, so it is copied into its
# caller. It is compiled only for that, which shortens the first fit; Python runs it as Python.
loop = register_jitable(forceinline=True, **OPTIONS)
# A long part that is called from one place. It is pasted there before it is compiled at all.
inner_loop = njit(inline="always", **OPTIONS)
