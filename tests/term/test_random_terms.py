"""Random terms, with simulated students, against a small model that shares no code with the product.

REGLAB_TEST_TERMS sets how many terms of 40 steps are played, and REGLAB_TEST_SEED their seed.
"""

import contextlib
import csv
import io
import json
import os
import re
import shutil
import sys
from collections import Counter
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from nbgrader.api import MissingEntry

from classroom import Page, blank, configure, marked, put, reglab, submit
from reglab_grader.course import Course
from reglab_grader.marks.giving import Entry, Markbook, blank_for
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.gradebook.entries import all_hand_marks
from reglab_grader.marks.ledger import ledgers
from reglab_grader.marks.recording import Recorder
from reglab_grader.marks.verdicts import Verdicts
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.results.exports import as_csv
from reglab_grader.results.feedback import write_feedback
from reglab_grader.results.report import report

STUDENTS, QUESTIONS = ("ann", "bob"), ("test", "why", "how")
# What each answer returns, and whether that passes the loose test and the strict one.
CODE = {"": (0, 0), "2 * x": (1, 1), "x + x": (1, 1), "2 * abs(x)": (1, 0), "x": (0, 0)}
TEXTS = ("", "Because.", "Since.")
each_student, each_question = st.sampled_from(STUDENTS), st.sampled_from(QUESTIONS)
any_work = st.fixed_dictionaries(
    {"test": st.sampled_from(list(CODE)), "why": st.sampled_from(TEXTS), "how": st.sampled_from(TEXTS)}
)


class Term(RuleBasedStateMachine):
    def __init__(self, root, played):
        super().__init__()
        shutil.rmtree(root, ignore_errors=True)
        self.root, self.played = root, played
        self.points, self.names = {"test": 5, "why": 4, "how": 2}, {question: question for question in QUESTIONS}
        self.strict, self.wording, self.due, self.editions = True, 0, 3, []
        self.handed_in = {student: [] for student in STUDENTS}
        self.shown = {}  # by student: their work, and the names, points and test's result when it was graded
        self.marks = {}  # by student, question and answer: the share given, and what the test gave then
        self.typed = {}  # the same, since that student was last graded, with what the box held before
        self.comments, self.kept, self.weights = {}, set(), (1, 3)

    @property
    def course(self):
        return Course(self.root)

    @initialize(first=any_work, second=any_work)
    def begin(self, first, second):
        self.move_the_date(3)
        self.write_source()
        self.release()
        for student, work in zip(STUDENTS, (first, second), strict=True):
            self.hand_in(student, work, 1, 0)
        self.grade(None, None)

    def write_source(self):
        stub = f'def double(x):\n    """Wording {self.wording}."""\n'
        stub += "    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
        test = "assert double(2) == 4" + " and double(-1) == -2" * self.strict
        cells = [marked(stub, "double", solution=True), marked(test, "test", grade=True, points=self.points["test"])]
        for question in QUESTIONS[1:]:
            prose = {
                "cell_type": "markdown",
                "id": f"ask-{question}",
                "metadata": {},
                "source": f"{question} {self.wording}?",
            }
            guide = "Marking guide, out of 4\n- {} points: The cause\n- {} points: A number".format(*self.weights)
            text = f"Hint {self.wording}.\n### BEGIN SOLUTION\nSo.\n{guide}\n### END SOLUTION"
            written = marked(text, question, grade=True, solution=True, points=self.points[question])
            cells += [prose, prose | {key: written[key] for key in ("id", "metadata", "source")}]
        for cell in (cell for cell in cells if cell["id"] in QUESTIONS):
            cell["metadata"]["nbgrader"]["grade_id"] = self.names[cell["id"]]
        put(self.root / "source" / "hw" / "hw.ipynb", blank() | {"cells": cells})

    @rule()
    def release(self):
        reglab(self.root, "release")
        self.editions.append(json.dumps(blank("hw", self.root)))

    @rule(student=each_student, work=any_work, day=st.integers(1, 6), edition=st.integers(0, 3))
    def hand_in(self, student, work, day, edition):
        notebook = json.loads(self.editions[-1 - edition % len(self.editions)])
        texts = work | {"test": "", "double": work["test"] and f"def double(x):\n    return {work['test']}"}
        for cell in notebook["cells"]:
            cell["source"] = texts.get(cell["id"]) or cell["source"]
        submit(self.root, student, notebook, "hw.ipynb", "hw")
        submit(self.root, student, f"2027-02-0{day} 12:00:00 UTC", "timestamp.txt", "hw")
        self.handed_in[student].append({"answers": work, "day": day, "file": notebook})

    @rule(student=each_student, question=each_question, which=st.integers(0, 20))
    def go_back_to_an_old_answer(self, student, question, which):
        attempts = self.handed_in[student]
        old = attempts[which % len(attempts)]["answers"][question]
        self.hand_in(student, attempts[-1]["answers"] | {question: old}, attempts[-1]["day"], 0)
        self.grade(student, None)

    @rule(student=each_student, question=each_question, share=st.sampled_from([None, 0, 0.25, 0.5, 1]))
    def mark(self, student, question, share):
        shown = self.shown[student]
        key, points = (student, question, shown["answers"][question]), share and share * shown["points"][question]
        with open_gradebook(self.course) as gradebook, contextlib.suppress(MissingEntry):
            grade = gradebook.find_grade(shown["names"][question], "hw", "hw", student)
            before = self.typed[key][1] if key in self.typed else grade.manual_score
            grade.manual_score = points
            gradebook.db.commit()
            self.typed[key] = (share, shown["passed"]), before
            if points == before:
                del self.typed[key]
            self.played["marks"] += 1

    @rule(student=each_student, question=each_question, share=st.sampled_from([0.25, 0.5, 1]), then=st.booleans())
    def mark_and_perhaps_grade(self, student, question, share, then):
        self.mark(student, question, share)
        if then:
            self.grade(None, None)

    @rule(student=each_student, question=st.sampled_from(QUESTIONS[1:]), ticked=st.sets(st.integers(0, 1)))
    def mark_by_the_rubric(self, student, question, ticked):
        (ledger,) = ledgers(self.course, ["hw"])
        with open_gradebook(self.course) as gradebook:
            book = Markbook(self.course, gradebook.db, ledger.plan)
            with book.writing([student]):
                line = book.lines([student])[student][self.names[question]]
                book.keep(rubric := book.rubric(line.question), "")
                entry = Entry(tuple(rubric.live[n].key for n in ticked), 0, Entry.of(line).comment)
                book.give([book.filled(blank_for(student, line.answer.digest, line), line.question, entry, rubric, "")])
        self.taken_in(student)
        self.marks[student, question, self.shown[student]["answers"][question]] = frozenset(ticked), None
        self.played["marks by the rubric"] += 1

    @rule(weights=st.sampled_from([(1, 3), (2, 2), (3, 1)]))
    def reweight_the_guide(self, weights):
        self.weights = weights
        self.write_source()

    @rule(student=each_student, question=st.sampled_from(QUESTIONS[1:]))
    def comment(self, student, question):
        shown, text = self.shown[student], f"Remark {self.played['steps']}."
        with open_gradebook(self.course) as gradebook, contextlib.suppress(MissingEntry):
            row = gradebook.find_comment(shown["names"][question], "hw", "hw", student)
            # A box that `grade --student` has made anew is empty, and a marker would fill in both of a cell's.
            if row.manual_comment == self.comments.get((student, question, shown["answers"][question])):
                row.manual_comment = self.comments[student, question, shown["answers"][question]] = text
                gradebook.db.commit()

    @rule(question=each_question, points=st.sampled_from([1, 2, 4, 5]))
    def edit_points(self, question, points):
        self.points = self.points | {question: points}
        self.write_source()

    @rule()
    def reword(self):
        self.wording += 1
        self.write_source()

    @rule(question=each_question, swap=st.booleans())
    def change_ids(self, question, swap):
        swapped = {"why": self.names["how"], "how": self.names["why"]}
        self.names = self.names | (swapped if swap else {question: f"q{self.played['steps']}"})
        self.write_source()

    @rule()
    def edit_the_test(self):
        self.strict = not self.strict
        self.write_source()

    @rule(day=st.integers(1, 6))
    def move_the_date(self, day):
        self.due = day
        configure(self.root, f"[due]\nhw = 2027-02-0{day}\n[late]\npercent_per_day = 10")

    @rule(student=st.none() | each_student, killed_at=st.none() | st.integers(0, 2))
    def grade(self, student, killed_at):
        saved, save, finish = [], Verdicts.save, Recorder.finish

        def saving(verdicts, verdict):
            self.taken_in(verdict.student)
            if len(saved) == killed_at:
                raise KeyboardInterrupt
            save(verdicts, verdict)
            saved.append(verdict.student)

        def finishing(*arguments):
            if killed_at is not None:
                raise KeyboardInterrupt
            return finish(*arguments)

        with mock.patch.object(Verdicts, "save", saving), mock.patch.object(Recorder, "finish", finishing):
            reglab(self.root, "grade", *(["--student", student] if student else []), code=int(killed_at is not None))
        for each in STUDENTS if killed_at is None else ():
            self.taken_in(each)
        for each in saved if killed_at is not None else [student] if student else STUDENTS:
            work = self.handed_in[each][-1]
            passed = CODE[work["answers"]["test"]][self.strict]
            self.shown[each] = work | {"names": self.names, "points": self.points, "passed": passed}
        self.played["interrupted" if killed_at is not None else "graded"] += 1

    def teardown(self):
        """Whatever was drawn, each term ends with one of each kind of event."""
        if self.shown and not sys.exception():
            work = {"test": "x", "why": "At last.", "how": "At last."}
            for step in (
                lambda: self.hand_in("ann", work, 6, 0),
                lambda: self.grade(None, None),
                lambda: self.mark("ann", "why", 0.5),
                lambda: self.mark_by_the_rubric("ann", "how", {1}),
                lambda: self.grade("ann", 0),
            ):
                step()
                self.everything_agrees_with_the_model()
                self.no_hand_mark_is_lost()

    def taken_in(self, student):
        for key in [key for key in self.typed if key[0] == student]:
            self.marks[key] = self.typed.pop(key)[0]

    def expected(self, student):
        """Each question's points, and the final mark."""
        shown, work = self.shown[student], self.handed_in[student][-1]
        if shown["file"] != work["file"]:
            return {}, "not_graded", None
        marks, lines = self.marks | {key: mark for key, (mark, _) in self.typed.items()}, {}
        for question, answer in work["answers"].items():
            share, passed_then = marks.get((student, question, answer), (None, None))
            if isinstance(share, frozenset):
                share = sum(self.weights[n] for n in share) / 4
            if question == "test" and (share is None or shown["passed"] > passed_then):
                share = shown["passed"]
            elif share is None and not answer:
                share = 0
            lines[question] = None if share is None else share * self.points[question]
        if None in lines.values():
            return lines, "needs_marking", None
        penalty = max(work["day"] - self.due, 0) / 10 * sum(self.points.values())
        return lines, "graded", round(max(sum(lines.values()) - penalty, 0), 6)

    @invariant()
    def everything_agrees_with_the_model(self):
        self.played["steps"] += 1
        found, most, finals = ledgers(self.course, ["hw"]), sum(self.points.values()), []
        write_feedback(self.course, found, None)
        for row in csv.DictReader(io.StringIO(as_csv(found).text)):
            student = row["student"]
            lines, status, score = self.expected(student)
            names = self.names | {"test": self.shown[student]["names"]["test"]}
            assert (row["status"], number(row["score"]), number(row["max_score"])) == (status, score, most)
            assert {question: number(row[names[question]]) for question in lines} == lines
            assert all((number(row[names[question]]) or 0) <= self.points[question] for question in lines)
            page = Page((self.root / "feedback" / student / "hw" / "hw.html").read_text(encoding="utf-8")).text
            assert ("no mark yet" in page, "so far" in page) == (status == "not_graded", status == "needs_marking")
            assert score is None or f"{student} {round(score, 2):g} / {most}" in page
            answers = self.shown[student]["answers"] if lines else {}
            said = [self.comments.get((student, question, answers[question])) for question in QUESTIONS if answers]
            assert re.findall(r"Remark \d+\.", page) == list(filter(None, said))
            finals += [score] * (score is not None)
            self.played[status] += 1
        mean = f", with a mean of {sum(finals) / len(finals):.1f}" if finals else ""
        text = Page(report(found, Catalogue([]))).text
        assert f" {len(finals)} graded{mean}" in text or not (finals or "marking." in text)

    @invariant()
    def no_hand_mark_is_lost(self):
        with open_gradebook(self.course) as gradebook:
            marks = all_hand_marks(gradebook.db, Verdicts(self.course, "hw", []))
        stored = {(m.id, m.student, m.points, m.comment, m.max_points) for each in marks.values() for m in each if m.id}
        assert stored >= self.kept
        self.kept = stored
        shares = {(m.student, m.cell_id, m.points / m.max_points) for each in marks.values() for m in each if m.points}
        assert shares >= {
            (student, question, share)
            for (student, question, _), (share, _) in self.marks.items()
            if share and not isinstance(share, frozenset)
        }


def number(text):
    return float(text) if text else None


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_marks_agree_with_the_model_through_a_random_term(tmp_path):
    played, terms = Counter(), int(os.environ.get("REGLAB_TEST_TERMS", "2"))
    machine = seed(int(os.environ.get("REGLAB_TEST_SEED", "1")))(lambda: Term(tmp_path / "course", played))
    quick = {"database": None, "deadline": None, "phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(machine, settings=settings(max_examples=terms, stateful_step_count=40, **quick))
    print(dict(played))
    assert all(played[event] for event in ("marks", "interrupted", "graded", "needs_marking", "not_graded"))
