"""Grades many papers side by side, and keeps each result so that a run can resume."""

import hashlib
import json
import math
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.grader import Grader, Result, fingerprint, open_grader
from coursekit.grading.classroom.intake.submissions import Submission
from coursekit.grading.classroom.results.output import STATE, write_whole
from coursekit.grading.marking import Mark
from coursekit.grading.reading.cells import Unreadable
from coursekit.grading.running.isolation import end_with_parent, limit_memory

FORMAT = 1
METHOD = "top to bottom"  # how papers are run: a result that was made in another way is not used
PAPERS_AT_ONCE = 8  # they share one collection of the tests, and are saved together
Job = tuple[Submission, dict[str, Any]]  # with the student's numbers
_grader: Grader  # of this worker process


def grade_all(
    assignment: Assignment,
    jobs: list[Job],
    out: Path,
    private: list[Path],
    workers: int,
    disposable: bool,
) -> list[Result]:
    """A result for each job. Only papers that are new, or whose tests changed, are run."""
    context = METHOD + fingerprint(assignment)
    with suppress(PackageNotFoundError):
        context += version("coursekit")
    paths = [out / STATE / f"{_key(context, job)}.json" for job in jobs]
    results = {at: kept for at, path in enumerate(paths) if (kept := _load(path))}
    pending = {at: job for at, job in enumerate(jobs) if at not in results}
    if pending:
        with open_grader(assignment, [*private, out], disposable) as grader:
            graded = _in_parallel(grader, pending, workers)
            for at, result in tqdm(
                graded, "Grading", len(jobs), initial=len(results), disable=None
            ):
                results[at] = result
                if result.marks:
                    write_whole(paths[at], json.dumps({"format": FORMAT} | asdict(result)).encode())
    return [results[at] for at in range(len(jobs))]


def _key(context: str, job: Job) -> str:
    submission, numbers = job
    digest = hashlib.sha256(ascii([context, submission.student, numbers]).encode())
    for file in submission.files:
        digest.update(ascii(file.name).encode())
        with suppress(Unreadable):
            digest.update(hashlib.sha256(file.read()).digest())
    return digest.hexdigest()[:32]


def _load(path: Path) -> Result | None:
    with suppress(OSError, ValueError, LookupError, TypeError):  # then it is graded again
        kept = json.loads(path.read_bytes())
        if kept["format"] == FORMAT:
            return Result([Mark(**mark) for mark in kept["marks"]], kept["note"])
    return None


def _in_parallel(
    grader: Grader, jobs: dict[int, Job], workers: int
) -> Iterator[tuple[int, Result]]:
    jobs = dict(jobs)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    size = min(PAPERS_AT_ONCE, math.ceil(len(jobs) / workers))
    while jobs:
        order = list(jobs)
        batches = [order[first : first + size] for first in range(0, len(order), size)]
        pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker, (grader,))
        try:
            futures = {pool.submit(_grade_several, [jobs[at] for at in b]): b for b in batches}
            for future in as_completed(futures) if workers > 1 else futures:
                for at, result in zip(futures[future], future.result(), strict=True):
                    yield at, result
                    del jobs[at]
        except BrokenProcessPool:
            if workers == size == 1:  # alone, the first unfinished paper is the one to blame
                del jobs[at := next(iter(jobs))]
                yield at, Result(note="The grader's process ended while it was reading this paper.")
            workers = size = 1
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker(grader: Grader) -> None:
    global _grader
    _grader = grader
    end_with_parent()
    limit_memory(4 * 2**30)  # a small result can turn into a huge array in a test


def _grade_several(jobs: list[Job]) -> list[Result]:
    return _grader.with_tests(lambda: [_grade(*job) for job in jobs])


def _grade(submission: Submission, numbers: dict[str, Any]) -> Result:
    try:
        return _grader.grade(submission, numbers)
    except KeyboardInterrupt:
        os._exit(130)  # or this worker would go on to the papers already queued
    except (CoursekitError, OSError):  # a fault of the machine: stop, and resume later
        raise
    except Exception as error:  # a fault in one paper must not touch another
        return Result(note=f"The grader could not handle it ({type(error).__name__}: {error}).")
