"""BBᵀ for a matrix B that is built a block of columns at a time. Every Hessian is one."""

from collections.abc import Callable

import numpy as np

from coursekit.compiling import compiled

# Up to this many rows of B, the compiled loop is as fast as BLAS or faster. Beyond, a block of B
# falls out of the cache.
NARROW = 400


def sum_of_products(
    height: int, length: int, fill: Callable[[np.ndarray, slice], object]
) -> np.ndarray:
    """BBᵀ, where `fill(block, columns)` writes those columns of B from the block's left edge."""
    size = min(length, 264 if 200 < height <= NARROW else 520)
    total, block = np.zeros((height, height)), new_block(height, size)
    for first in range(0, length, size):
        used = min(size, length - first)
        fill(block[:height], slice(first, first + used))
        if height <= NARROW:
            add_products(total, block, used)
        else:
            total += block[:height, :used] @ block[:height, :used].T
    return total


def new_block(height: int, length: int) -> np.ndarray:
    """Zeros for `add_products`: rows in threes, each of which starts a 64-byte cache line."""
    height, length = height + -height % 3, length + -length % 8
    memory = np.zeros(height * length + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][: height * length].reshape(height, length)


@compiled(fastmath={"reassoc", "contract"})
def add_products(total: np.ndarray, block: np.ndarray, length: int) -> None:
    """Add BBᵀ over the first `length` columns, 3 × 3 entries at a time: 6 reads feed 9 sums."""
    for j in range(0, len(block), 3):
        for k in range(0, j + 1, 3):
            ap = aq = ar = bp = bq = br = cp = cq = cr = 0.0
            for i in range(length):
                a, b, c = block[j, i], block[j + 1, i], block[j + 2, i]
                p, q, r = block[k, i], block[k + 1, i], block[k + 2, i]
                ap, aq, ar = ap + a * p, aq + a * q, ar + a * r
                bp, bq, br = bp + b * p, bq + b * q, br + b * r
                cp, cq, cr = cp + c * p, cq + c * q, cr + c * r
            sums = ap, aq, ar, bp, bq, br, cp, cq, cr
            for m in range(9):
                row, column = np.uint64(j + m // 3), np.uint64(k + m % 3)
                if column <= row < len(total):
                    total[row, column] = total[column, row] = total[row, column] + sums[m]


@compiled(fastmath={"reassoc", "contract"})
def dot(u: np.ndarray, v: np.ndarray) -> float:
    """⟨u, v⟩ for compiled loops, in which a call to BLAS would outlast a short sum."""
    total = 0.0
    for j in range(len(u)):
        total += u[j] * v[j]
    return total
