"""What the marking page shows and saves. No student's name ever reaches the page."""

import math
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.results.decisions import Decision, read_decisions, write_decision
from coursekit.grading.classroom.results.grades import EXCUSED, grades_of
from coursekit.grading.classroom.results.output import read_state, write_state
from coursekit.grading.classroom.results.record import Record, digest, load_parts

_RUBRIC = "rubric-1.json"  # the remarks that were added while marking
MAX_COMMENT = 5000


class Session:
    """Marking one folder. Everything is read from its files again, so edits to them are safe."""

    def __init__(self, folder: Path, record: Record) -> None:
        self.folder, self.record = folder, record
        self.questions = {name: item for name, item in record.questions.items() if item.manual}
        if not self.questions:
            raise CoursekitError(
                f"{record.name} has no question with `manual = true`. To change another mark, "
                f"edit marks.csv in {folder}."
            )
        self._members: dict[str, tuple[str, list[str]]] = {}
        self._answers: set[str] = set()

    def overview(self) -> dict[str, Any]:
        """Each question, with its answers in an order that has nothing to do with names."""
        grades = [g for g in grades_of(self.folder, self.record) if g.status != EXCUSED]
        decisions = read_decisions(self.folder, self.record)
        questions = []
        for name, item in self.questions.items():
            # Equal answers are marked together, unless someone has marked them differently.
            groups: dict[tuple[Any, ...], list[str]] = defaultdict(list)
            for grade in grades:
                if written := grade.answers[name].written:
                    old = decisions.get((grade.name, name), Decision(0, None, ""))
                    groups[written, old.mark, old.comment, old.is_stale].append(grade.name)
            answers = []
            for (written, mark, comment, is_stale), members in groups.items():
                self._members[key := digest(self.record.name, name, written, members)] = (
                    name,
                    members,
                )
                self._answers.add(written)
                answers.append(
                    {
                        "id": key,
                        "written": written,
                        "count": len(members),
                        "mark": None if is_stale else mark,
                        "comment": comment,
                        "stale": is_stale,
                    }
                )
            self._answers.add(item.model.written)
            answers.sort(key=lambda answer: (answer["written"], answer["id"]))
            questions.append(
                {
                    "name": name,
                    "text": item.text,
                    "marks": item.marks,
                    "rubric": self._rubric(name),
                    "model": item.model.written,
                    "answers": answers,
                }
            )
        return {"assignment": self.record.name, "questions": questions}

    def parts(self, written: str) -> list[dict[str, str]]:
        """The text, code and figures of one answer."""
        if written not in self._answers:
            raise CoursekitError("There is no such answer. Reload the page.")
        return list(map(asdict, load_parts(self.folder, written)))

    def save(self, id: str, mark: float | None, comment: str) -> None:
        """Give a mark and a comment to everyone who wrote this answer."""
        if id not in self._members:
            raise CoursekitError("There is no such answer. Reload the page.")
        question, members = self._members[id]
        top = self.questions[question].marks
        if mark is not None and not 0 <= mark <= top:
            raise CoursekitError(f"The mark must be from 0 to {top:g}.")
        write_decision(self.folder, self.record, members, question, mark, _checked(comment))

    def add_remark(self, question: str, text: str, marks: float) -> list[tuple[str, float]]:
        """Add to a question's rubric, or change what a remark is worth from now on."""
        text = " ".join(_checked(text).split())
        if not (text and math.isfinite(marks) and abs(marks) <= self.questions[question].marks):
            raise CoursekitError("A remark needs a text, and no more marks than the question has.")
        added = read_state(self.folder, _RUBRIC) or {}
        added.setdefault(question, {})[text] = marks
        write_state(self.folder, _RUBRIC, added)
        return self._rubric(question)

    def _rubric(self, question: str) -> list[tuple[str, float]]:
        added = (read_state(self.folder, _RUBRIC) or {}).get(question, {})
        given = {" ".join(text.split()): marks for text, marks in self.questions[question].rubric}
        return list((given | added).items())


def _checked(text: str) -> str:
    if len(text) > MAX_COMMENT or "\0" in text:
        raise CoursekitError(f"A comment is plain text of at most {MAX_COMMENT:,} characters.")
    return text
