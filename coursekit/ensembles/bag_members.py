"""Fit a bag's members, one for each sample, here, in threads or on joblib's workers."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from coursekit.ensembles.sampling import Sample
from coursekit.trees import LEAF, Tree, TreeGrower

CELLS_PER_TASK = 4 * 10**6  # joblib looks for results every 10 ms, so a task must last longer
CELLS_PER_THREAD_TASK = 10**5
# In a smaller table, much of a tree's time is Python's, and threads would only wait for each other.
CELLS_FOR_THREADS = 10**4


@dataclass(frozen=True, eq=False)
class GrowTree:
    """Makes members that are bare trees, which all share one sort of the table."""

    grower: TreeGrower
    targets: np.ndarray
    scales: np.ndarray | float  # one for each row, or else 1.0

    def __call__(self, sample: Sample) -> Tree:
        weights = sample.counts if isinstance(self.scales, float) else sample.counts * self.scales
        return self.grower.grow(self.targets, weights, sample.seed, sample.features)


@dataclass(frozen=True, eq=False)
class FitClone:
    """Makes members that are copies of any scikit-learn-style model."""

    estimator: Any
    X: np.ndarray
    y: np.ndarray  # numbers, or positions in `classes`
    classes: np.ndarray | None
    scales: np.ndarray | float

    def __call__(self, sample: Sample) -> Any:
        rows = np.flatnonzero(sample.counts)
        X, y = self.X if sample.features is None else self.X[:, sample.features], self.y
        if self.classes is not None:
            if np.ptp(y[rows]) == 0:  # many models refuse a single class
                return _always(np.arange(len(self.classes)) == y[rows[0]])
            y = self.classes[y]
        member = seeded_clone(self.estimator, sample.seed)
        takes_weights = has_fit_parameter(member, "sample_weight")
        if np.ndim(self.scales) and not takes_weights:
            raise ValueError(
                f"{type(member).__name__} takes no sample_weight, so its rows can only be "
                "repeated. Give weights that are whole numbers."
            )
        # Repeats are the real thing: a model may count rows, or hold some out by itself.
        if takes_weights and (np.ndim(self.scales) or sample.counts.sum() > 2 * len(y)):
            member.fit(X[rows], y[rows], sample_weight=(sample.counts * self.scales)[rows])
        else:
            rows = rows.repeat(sample.counts[rows])
            member.fit(X[rows], y[rows])
        return member


def seeded_clone(model: Any, seed: int) -> Any:
    """An unfitted copy in which every `random_state`, however nested, comes from `seed`."""
    model = clone(model)
    seeded = [name for name in model.get_params() if name.endswith("random_state")]
    return model.set_params(**{name: seed + k for k, name in enumerate(seeded)})


def _always(value: np.ndarray) -> Tree:
    leaf = np.full(1, LEAF, np.int32)
    return Tree(leaf, np.zeros(1), np.zeros(1, bool), leaf, value.astype(float)[np.newaxis])


def member_outputs(
    member: Any, features: np.ndarray | None, X: np.ndarray, classes: np.ndarray | None
) -> np.ndarray:
    """A member's answers: one column of numbers, or one for each of the whole bag's classes."""
    if isinstance(member, Tree):
        return member.predict(X)
    X = X if features is None else X[:, features]
    if classes is None:
        return np.reshape(member.predict(X), (len(X), 1))
    if not hasattr(member, "predict_proba"):
        return (member.predict(X)[:, np.newaxis] == classes).astype(float)
    outputs = np.zeros((len(X), len(classes)))  # its sample may have lacked a class
    outputs[:, np.searchsorted(classes, member.classes_)] = member.predict_proba(X)
    return outputs


def count_threads(n_jobs: int | None) -> int:
    """How many threads may work: `n_jobs`, unless joblib has been told to use other workers."""
    if n_jobs == 1 or not isinstance(get_active_backend("threads")[0], ThreadingBackend):
        return 1
    return effective_n_jobs(n_jobs)


def fit_members(
    fit: Callable[[Sample], Any],
    samples: Iterable[Sample],
    n_members: int,
    n_cells: int,
    n_jobs: int | None,
) -> Iterator[tuple[Sample, Any]]:
    """Each sample with its member, in order. Workers draw nothing, so they change nothing."""
    n_workers, samples = effective_n_jobs(n_jobs), iter(samples)
    # Our trees release the interpreter's lock, so threads will do, and they share the table.
    in_threads = n_workers > 1 and isinstance(fit, GrowTree) and count_threads(n_jobs) > 1
    is_small = n_cells < CELLS_FOR_THREADS or n_cells * n_members < 2 * CELLS_PER_THREAD_TASK
    if n_workers == 1 or (in_threads and is_small):
        return ((sample, fit(sample)) for sample in samples)
    task_size = CELLS_PER_THREAD_TASK if in_threads else CELLS_PER_TASK
    tasks_per_worker = math.ceil(n_members * n_cells / (n_workers * task_size))
    per_task = math.ceil(n_members / (n_workers * tasks_per_worker))
    tasks = iter(lambda: list(islice(samples, per_task)), [])
    return (_in_threads if in_threads else _through_joblib)(fit, tasks, n_workers)


def _in_threads(fit: Callable, tasks: Iterator[list], n_workers: int) -> Iterator[Any]:
    with ThreadPoolExecutor(n_workers) as pool:
        started = (pool.submit(_fit_each, fit, task) for task in tasks)
        waiting = deque(islice(started, n_workers + 1))  # few enough to stop soon if asked
        while waiting:
            done = waiting.popleft().result()
            waiting.extend(islice(started, 1))
            yield from done


def _through_joblib(fit: Callable, tasks: Iterator[list], n_workers: int) -> Iterator[Any]:
    with Parallel(n_workers) as parallel:
        while batch := list(islice(tasks, 4 * n_workers)):
            members = parallel(delayed(_fit_each)(fit, task) for task in batch)
            yield from chain(*members)


def _fit_each(fit: Callable[[Sample], Any], samples: list[Sample]) -> list[tuple[Sample, Any]]:
    return [(sample, fit(sample)) for sample in samples]
