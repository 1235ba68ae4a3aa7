"""Planted copies among simulated students.

The answers in model_written/ were written by a language model from the released notebooks alone. Each file lists its
copies from the least changed to the most. The thresholds were chosen with these files in view.
"""

import json
from pathlib import Path

import pytest

from classroom import FIRST, WRITTEN, exported, graded, report, solved, submit
from course_material import ASSIGNMENTS, SHIPPED, source_of
from reglab_grader.authoring.simulate import simulate
from reglab_grader.cells import grade_id
from reglab_grader.grading.plan import make_plan
from reglab_grader.intake.answers import Answer
from reglab_grader.marks.guides import guides
from reglab_grader.marks.ledger import Ledger, Row
from reglab_grader.marks.standing import Line, Standing
from reglab_grader.platforms._roster import Person
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.results.alike import alike

FILES = {path.stem: json.loads(path.read_bytes()) for path in Path(__file__).with_name("model_written").glob("*.json")}


def listed(assignment, answers):
    """The pairs that the report would list, given each student's answers by grade id."""
    plan = make_plan(SHIPPED, assignment, hints=False)
    rows = []
    for student, own in answers.items():
        lines = [Line(q.grade_id, q, Answer.of(own[q.answer])) for q in plan.questions if q.answer in own]
        rows.append(Row(Person(student), Standing("graded", 0, lines)))
    ledger = Ledger(plan, rows, [], guides(plan.template.slots, {}), [])
    return [{one.match.student, one.match.other} for one in alike(ledger, Catalogue(SHIPPED.exercise_folders))]


@pytest.mark.parametrize("name", sorted(FILES))
def test_copies_are_listed_and_few_others(name):
    assignment = next(a for a in ASSIGNMENTS if name in map(grade_id, source_of(a).cells))
    honest, copies = FILES[name]["honest"], FILES[name]["copies"]
    texts = {str(n): text for n, text in enumerate(honest)} | {f"copy {c['of']}": c["text"] for c in copies}
    pairs = listed(assignment, {student: {name: text} for student, text in texts.items()})
    planted = [{str(copy["of"]), f"copy {copy['of']}"} for copy in copies]
    found, others = [pair in pairs for pair in planted], texts.keys() - set().union(*planted)
    wrongly = others & set().union(*pairs)
    print(f"\n{name}: copies {found}; others {len(wrongly)} of {len(others)}")
    assert sum(found[:6]) >= 5 and all(found[:3]) and len(wrongly) < 0.02 * len(others)


@pytest.mark.parametrize(("assignment", "size"), [(FIRST, 180), ("02-least-squares", 30), ("05-descent", 180)])
def test_the_usual_answers_are_no_evidence(assignment, size):
    classes = simulate(SHIPPED, assignment, size)
    pairs = listed(assignment, {s.student: {grade_id(c): c["source"] for c in s.notebook["cells"]} for s in classes})
    print(f"\n{assignment}: {len(set().union(*pairs) - {None})} of {size}")
    assert len(set().union(*pairs) - {None}) < 0.02 * size


def test_the_report_shows_the_evidence_and_changes_no_mark(course):
    model = guides(make_plan(SHIPPED, FIRST, hints=False).template.slots, {})[WRITTEN].model
    data = FILES[WRITTEN]
    texts = [data["honest"][data["copies"][0]["of"]], "<blink>" + data["copies"][0]["text"], *data["honest"][10:14]]
    for student, text in zip("abcdefg", [*texts, model.replace("distrust", "doubt")], strict=True):
        submit(course, student, solved(**{WRITTEN: text}))
    graded(course)
    before, page = exported(course), report(course)
    assert f"a and b in {WRITTEN}" in page.text and "g and the model answer in" in page.text
    assert page.text.count("in common") == 2 and "mark" in page.tags and "blink" not in page.tags
    assert exported(course) == before
