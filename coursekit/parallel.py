"""What `n_jobs` means, and a `map` that shares its work among that many workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend
from sklearn import config_context, get_config

from coursekit.checks import check_number


def count_workers(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: −1 is every core, and None is 1 or joblib's setting."""
    if n_jobs is not None and check_number("n_jobs", n_jobs, whole=True) == 0:
        raise ValueError("n_jobs cannot be 0. Use 1 for one worker, or -1 for one on each core.")
    return 1 if n_jobs == 1 else effective_n_jobs(n_jobs)


def count_threads(n_jobs: int | None) -> int:
    """How many threads may work: `n_jobs`, unless joblib has been told to use other workers."""
    n_workers = count_workers(n_jobs)
    if n_workers > 1 and isinstance(get_active_backend("threads")[0], ThreadingBackend):
        return n_workers
    return 1


def parallel_map(
    function: Callable[[Any], Any],
    items: Iterable[Any],
    n_jobs: int | None,
    batch_size: int = 1,
    prefer_threads: bool = True,
) -> Iterator[Any]:
    """Like `map`, with the results in order. Each worker takes `batch_size` items at a time.

    The workers stay only a little ahead of the caller, so a run that is stopped wastes little.
    """
    n_workers, items = count_workers(n_jobs), iter(items)
    if n_workers == 1:
        return map(function, items)
    batches = iter(lambda: list(islice(items, batch_size)), [])
    run = _in_threads if prefer_threads and count_threads(n_jobs) > 1 else _through_joblib
    return run(partial(_map_batch, function, get_config()), batches, n_workers)


def _map_batch(function: Callable, config: dict[str, Any], batch: list) -> list:
    with config_context(**config):  # scikit-learn keeps its configuration for each thread
        return [function(item) for item in batch]


def _in_threads(work: Callable, batches: Iterator[list], n_workers: int) -> Iterator[Any]:
    # joblib looks for results only every 10 ms, which is longer than many trees take to grow.
    with ThreadPoolExecutor(n_workers) as pool:
        started = (pool.submit(work, batch) for batch in batches)
        waiting = deque(islice(started, n_workers + 1))
        while waiting:
            results = waiting.popleft().result()
            waiting.extend(islice(started, 1))
            yield from results


def _through_joblib(work: Callable, batches: Iterator[list], n_workers: int) -> Iterator[Any]:
    with Parallel(n_workers) as parallel:
        while group := list(islice(batches, 4 * n_workers)):
            yield from chain(*parallel(delayed(work)(batch) for batch in group))
