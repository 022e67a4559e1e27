"""Cut each feature into a few bins, once, and list the splits that the bins allow."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from coursekit.compiling import compiled
from coursekit.trees.tree import threshold_between

MOST_BINS = 256  # a bin's number fits in one byte
NO_BIN = -1

# A histogram is one long array of slots: each feature's bins, and after them one slot for its gaps.
FEATURE = np.dtype(
    [
        ("n_bins", np.uint32),
        ("first_slot", np.uint32),
        ("first_candidate", np.uint32),
        ("n_candidates", np.uint32),
        ("usual_bin", np.int32),  # the bin that holds most of the rows, if one does
        ("has_gaps", np.bool_),
    ],
    align=True,
)
# A candidate sends the bins up to `last_bin` to the left: the values up to `threshold`.
CANDIDATE = np.dtype(
    [
        ("threshold", np.float64),
        ("feature", np.int32),
        ("last_bin", np.uint8),
        ("missing_left", np.bool_),
    ],
    align=True,
)


class BinnedTable(NamedTuple):
    """A table as the grower sees it."""

    bins: np.ndarray  # (features, rows); a gap is in the bin after the feature's last
    slots: np.ndarray  # row i adds to the slots `offsets + slots[i]` of a histogram
    offsets: np.ndarray
    features: np.ndarray  # of FEATURE
    candidates: np.ndarray  # of CANDIDATE

    @property
    def n_slots(self) -> int:
        """The length of a histogram."""
        return int(self.features["n_bins"].sum()) + len(self.features)


def bin_table(
    X: np.ndarray, weights: np.ndarray, max_bin: int, map_: Callable[..., Any] = map
) -> BinnedTable:
    """Bin every column of X. `map_` may share the columns among threads."""
    n_rows, n_features = X.shape
    bins = np.empty((n_features, n_rows), np.uint8)
    features = np.zeros(n_features, FEATURE)
    equal_weights = weights.min() == weights.max()

    def bin_column(j: int) -> np.ndarray:
        column = X[:, j].copy()
        if equal_weights:  # sorting values is several times faster than sorting rows
            values, masses = np.sort(column), weights.copy()
        else:
            kept = np.flatnonzero(weights)
            order = kept[column[kept].argsort()]
            values, masses = column[order], weights[order]
        middle = values[len(values) // 2]  # a value that most rows share is also the median
        n_middle = values.searchsorted(middle, "right") - values.searchsorted(middle)
        n_values = values.searchsorted(np.nan)  # gaps sort last
        has_gaps = bool(n_values < len(values))
        edges = _edges(values[:n_values], masses[:n_values], min(max_bin, MOST_BINS - has_gaps))
        n_bins = int(edges.searchsorted(np.inf)) + 1
        assign_bins(column, edges, n_bins, bins[j])
        usual_bin = NO_BIN
        if 2 * n_middle > len(values):
            usual_bin = n_bins if np.isnan(middle) else int(edges.searchsorted(middle))
        n_candidates = 2 * n_bins - 1 if has_gaps else n_bins - 1
        features[j] = n_bins, 0, 0, n_candidates, usual_bin, has_gaps
        return edges[:n_bins].copy()

    edges = np.concatenate(list(map_(bin_column, range(n_features))))
    features["first_slot"] = _starts(features["n_bins"] + 1)
    features["first_candidate"] = _starts(features["n_candidates"])
    return BinnedTable(bins, *_slots(bins, features), features, _candidates(features, edges))


def _edges(values: np.ndarray, weights: np.ndarray, max_bin: int) -> np.ndarray:
    """The edges between the bins of sorted values, padded to 256 with infinity."""
    most = weights.sum() / max_bin  # however common a value is, it can use only one bin
    n_distinct, edges = merge_equal(values, weights), np.full(MOST_BINS, np.inf)
    weights = np.minimum(weights[:n_distinct], most, out=weights[:n_distinct])
    find_edges(values[:n_distinct], weights, weights.sum(), max_bin, edges)
    return edges


@compiled
def merge_equal(values: np.ndarray, weights: np.ndarray) -> int:
    """Gather the distinct sorted values and their total weights at the front, and count them."""
    n_distinct, total = 0, 0.0
    for i in range(len(values)):
        total += weights[i]
        if i == len(values) - 1 or values[i] != values[i + 1]:
            values[n_distinct], weights[n_distinct] = values[i], total
            n_distinct, total = n_distinct + 1, 0.0
    return n_distinct


@compiled
def find_edges(
    values: np.ndarray, weights: np.ndarray, total: float, max_bin: int, edges: np.ndarray
) -> None:
    """Put edges between distinct values, so that the bins weigh about the same.

    Each value has a bin of its own if there are bins enough.
    """
    n_edges, in_bin, weight_left = 0, 0.0, total
    for i in range(len(values) - 1):
        in_bin += weights[i]
        bins_left = max_bin - n_edges
        is_full = (in_bin + weights[i + 1] / 2) * bins_left >= weight_left * (1 - 1e-9)
        if bins_left > 1 and (is_full or len(values) - i <= bins_left):
            edges[n_edges] = threshold_between(values[i], values[i + 1])
            n_edges, weight_left, in_bin = n_edges + 1, weight_left - in_bin, 0.0


@compiled
def assign_bins(column: np.ndarray, edges: np.ndarray, n_bins: int, bins: np.ndarray) -> None:
    """Find each value's bin by bisection: eight steps for 256 bins, but only one for two."""
    for i in range(len(column)):
        below = 0
        if n_bins > 2:
            for power in range(7, 0, -1):
                below += int(edges[np.uint8(below + (1 << power) - 1)] < column[i]) << power
        below += int(edges[np.uint8(below)] < column[i])
        bins[i] = n_bins if np.isnan(column[i]) else below


def _starts(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum(dtype=np.int64) - lengths


def _candidates(features: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A cut after each bin with the gaps on the right, then, if there are gaps, on the left."""
    feature = np.repeat(np.arange(len(features)), features["n_candidates"])
    position = np.arange(len(feature)) - features["first_candidate"][feature]
    second_sweep, last_bin = np.divmod(position, features["n_bins"][feature])
    candidates = np.zeros(len(feature), CANDIDATE)
    candidates["threshold"] = edges[_starts(features["n_bins"])[feature] + last_bin]
    candidates["feature"], candidates["last_bin"] = feature, last_bin
    candidates["missing_left"] = second_sweep
    return candidates


def _slots(bins: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slots that each row adds to, as one byte each and an offset for each column of bytes.

    A row may skip a usual bin, whose sums follow from the node's totals. So neighbouring features
    whose slots lie within a byte's reach share columns, and one-hot features are almost free.
    """
    first_slot, usual = features["first_slot"].tolist(), features["usual_bin"].tolist()
    last_slot = (features["first_slot"] + features["n_bins"]).tolist()
    offsets: list[int] = []
    groups, first = [], 0
    for stop in range(1, len(features) + 1):
        if stop == len(features) or last_slot[stop] - first_slot[first] >= MOST_BINS:
            sparse = [j for j in range(first, stop) if usual[j] != NO_BIN]
            most_unusual = np.max(sum(bins[j] != usual[j] for j in sparse)) if sparse else 0
            width = stop - first - len(sparse) + int(most_unusual)
            groups.append((first, stop, len(offsets), width))
            offsets += [first_slot[first]] * width
            first = stop
    slots = np.zeros((bins.shape[1], len(offsets)), np.uint8)
    for first, stop, column, width in groups:
        _write_slots(bins[first:stop], features[first:stop], slots, column, column + width)
    return slots, np.array(offsets, np.uint32)


@compiled
def _write_slots(
    bins: np.ndarray, features: np.ndarray, slots: np.ndarray, start: int, stop: int
) -> None:
    for row in range(len(slots)):
        column, n_to_skip = start, len(features) - (stop - start)
        for j in range(len(features)):
            if n_to_skip and bins[j, row] == features[j]["usual_bin"]:
                n_to_skip -= 1
            else:
                slots[row, column] = (
                    features[j]["first_slot"] - features[0]["first_slot"] + bins[j, row]
                )
                column += 1
