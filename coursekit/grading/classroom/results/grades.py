"""Each student's grade: the grader's marks, then the instructor's decisions, then lateness."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from coursekit.grading.classroom.intake.deadlines import (
    DEADLINE,
    EXTENSIONS,
    UNKNOWN,
    Deadline,
    read_deadline,
    read_extensions,
)
from coursekit.grading.classroom.results.decisions import (
    DAYS_LATE,
    MARKS,
    TOTAL,
    Decision,
    read_decisions,
)
from coursekit.grading.classroom.results.record import Answer, Entry, HandIn, Record

GRADED, REVIEW, UNMARKED, EXCUSED = "graded", "needs review", "needs marking", "excused"


@dataclass
class Grade:
    """Only the status "graded" has a score. `note` is for the student, and `for_staff` is not.

    `days_late` is None where the platform says nothing about it.
    """

    entry: Entry
    status: str = REVIEW
    score: float | None = None
    answers: dict[str, Answer] = field(default_factory=dict)
    hand_in: HandIn | None = None
    note: str = ""
    for_staff: str = ""
    comment: str = ""
    days_late: float | None = None
    deduction: float = 0
    is_decided: bool = False  # marks.csv gives the student some mark

    @property
    def name(self) -> str:
        return self.entry.student.name

    @property
    def explanation(self) -> str:
        return f"{self.note} {self.for_staff}".strip()


def grades_of(folder: Path, record: Record) -> list[Grade]:
    """Everyone's grade, by the files of decisions that are in the folder now."""
    deadline = read_deadline(folder / DEADLINE)
    extensions = read_extensions(folder / EXTENSIONS, record.everyone)
    decisions: dict[str, dict[str, Decision]] = {name: {} for name in record.by_name}
    for (name, question), decision in read_decisions(folder, record).items():
        decisions[name][question] = decision
    return [
        _Case(record, entry, decisions[name], deadline, extensions.get(name)).grade()
        for name, entry in record.by_name.items()
    ]


def plain_grades(record: Record) -> list[Grade]:
    """Everyone's grade, with no decisions and no deadline."""
    return [_Case(record, entry, {}, Deadline(), None).grade() for entry in record.entries]


@dataclass(frozen=True)
class _Case:
    """All that bears on one student's grade."""

    record: Record
    entry: Entry
    decisions: dict[str, Decision]
    deadline: Deadline
    extension: datetime | None

    def grade(self) -> Grade:
        grade = self._from_papers()
        grade.is_decided = any(d.mark is not None or d.is_excused for d in self.decisions.values())
        total = self.decisions.get(TOTAL, Decision(0, None, ""))
        grade.comment = total.comment
        if total.is_excused or self.entry.is_excused:
            return replace(grade, status=EXCUSED, note="", for_staff="")
        if stale := [str(d.line) for d in self.decisions.values() if d.is_stale]:
            why = (
                f"It has changed since line {', '.join(stale)} of {MARKS} was written. Delete the "
                "line, or change its mark or comment to confirm it."
            )
            return replace(grade, note="", for_staff=why)
        if total.mark is not None:
            return replace(grade, status=GRADED, score=total.mark, note="", for_staff="")
        scores = [answer.score for answer in grade.answers.values() if answer.score is not None]
        is_complete = len(scores) == len(self.record.questions)
        if not grade.hand_in or grade.hand_in.needs_review or self.entry.is_stranger:
            if not self._is_settled(grade):
                return grade
            grade.note = grade.for_staff = ""
        if doubt := self._doubt_about(grade.days_late):
            return replace(grade, note="", for_staff=doubt)
        if not is_complete:
            return replace(grade, status=UNMARKED)
        earned = round(sum(scores), 6)
        grade.deduction = min(self._deduction(grade.days_late), earned)
        return replace(grade, status=GRADED, score=round(earned - grade.deduction, 6))

    def _is_settled(self, grade: Grade) -> bool:
        """Has the instructor marked all that the grader could not be sure of?"""
        tested = [name for name, item in self.record.questions.items() if not item.manual]
        certain = grade.hand_in.answers if grade.hand_in and not self.entry.is_stranger else {}
        unsure = [name for name in tested if certain.get(name, Answer()).score is None]
        return all(self._decided(name) is not None for name in unsure or self.record.questions)

    def _decided(self, question: str) -> float | None:
        decision = self.decisions.get(question)
        return decision.mark if decision and not decision.is_stale else None

    def _from_papers(self) -> Grade:
        """The hand-in that counts, with the instructor's mark wherever there is one."""
        grade = Grade(self.entry, hand_in=(hand_in := self._choose()))
        if hand_in:
            grade.note, grade.for_staff = hand_in.note, hand_in.for_staff
            grade.days_late = self._days_late(hand_in)
        elif self.entry.hand_ins:
            each = (
                f"{h.label}: {h.note if h.needs_review else format(_total(h), 'g')}"
                for h in self.entry.hand_ins
            )
            grade.note = "Several hand-ins could be the one that counts."
            grade.for_staff = f"{'; '.join(each)}. Remove one, or set `counts` in {DEADLINE}."
        else:
            grade.note = "No file."
        if self.entry.is_stranger:
            score = (
                f"Its tests give {_total(hand_in):g}. "
                if hand_in and not hand_in.needs_review
                else ""
            )
            grade.note = "The name fits no one student of the roster."
            grade.for_staff = f"{score}Rename the file, or add the student or group to the roster."
        for name in self.record.questions:
            answer = hand_in.answers.get(name, Answer()) if hand_in else Answer()
            if decision := self.decisions.get(name):
                answer = replace(answer, comment=decision.comment)
            if (mark := self._decided(name)) is not None:
                answer = replace(answer, score=mark)
            grade.answers[name] = answer
        return grade

    def _choose(self) -> HandIn | None:
        hand_ins = self.entry.hand_ins
        if len(hand_ins) < 2:
            return hand_ins[0] if hand_ins else None
        latest = [h for h in hand_ins if h.order == max(h.order for h in hand_ins)]
        if self.deadline.counts == "last" and len(latest) == 1:
            return latest[0]
        days = [self._days_late(h) for h in hand_ins]
        is_unclear = any(map(self._doubt_about, days)) or (None in days and any(days))
        if any(h.needs_review for h in hand_ins) or (is_unclear and self.deadline.deducts):
            return None
        outcomes = {tuple((a.score, a.written) for a in h.answers.values()) for h in hand_ins}
        if self.deadline.counts != "best" and len(outcomes) > 1:
            return None

        def worth(hand_in: HandIn) -> tuple[float, int]:
            days = self._days_late(hand_in)
            later = hand_in.order if len(outcomes) > 1 else -hand_in.order
            return _total(hand_in) - self._deduction(days), later

        return max(hand_ins, key=worth)

    def _days_late(self, hand_in: HandIn) -> float | None:
        if (days := self._decided(DAYS_LATE)) is not None:
            return days
        return self.deadline.days_late(hand_in.timing, self.extension)

    def _doubt_about(self, days: float | None) -> str:
        deadline = self.deadline
        if days == UNKNOWN and (deadline.needs_days or (deadline.deducts and self.extension)):
            return (
                "It is late, but it is not known by how much. "
                f"Add the line `{self.entry.student.name}, days late, N` to {MARKS}."
            )
        return ""

    def _deduction(self, days: float | None) -> float:
        return round(self.deadline.share_lost(days or 0) * self.record.max_score, 6)


def _total(hand_in: HandIn) -> float:
    return sum(answer.score or 0 for answer in hand_in.answers.values())
