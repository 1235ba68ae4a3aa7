"""All that grading an assignment needs, worked out once a batch, as data that can be sent to another machine."""

import ast
import contextlib
import hashlib
import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat

from reglab import __version__
from reglab.checking.spec import HINTS_ONLY, Check, check_data
from reglab.counting.own_cell import kept
from reglab.files import CHECKS, FOLDER, PICTURES
from reglab_grader.cells import exercise_name, exercises_named, marking, named_call
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.joining import prefixed_question, prefixed_slot
from reglab_grader.grading.verdict import Question, questions_in
from reglab_grader.intake.editions import to_hand_in, with_editions
from reglab_grader.intake.naming import prefixes
from reglab_grader.intake.template import Slot, Template
from reglab_grader.questions.answers import as_answer
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.exercise import Exercise, Misconception, blamed_on
from reglab_grader.questions.routes import source_of
from reglab_grader.questions.small_cases import small_check
from reglab_grader.questions.stages import Stages, all_stages
from reglab_grader.questions.stated import Choice, Stated, Value
from reglab_grader.questions.synced import with_current_keys


@dataclass(frozen=True)
class Demand:
    """A `grade(name, candidate)` call in a test cell."""

    candidate: str
    visible: Check
    hidden: Check
    mistakes: list[tuple[str, str, str]]  # each one's name, hint and code
    small: Check | None = None  # cases that may be quoted
    own_cell: str = ""  # for a value or a choice, the grade id of its answer
    loan: str = ""  # for a value, code that sets the right one
    earlier: dict[str, "Demand"] = field(default_factory=dict)  # by wording that only an earlier edition has

    def for_text(self, text: str) -> "Demand":
        return next((demand for wording, demand in self.earlier.items() if wording in text), self)


@dataclass(frozen=True)
class Test:
    """A test cell. `plain` is any code in it beside our calls, such as an instructor's asserts."""

    name: str
    points: float
    demands: list[Demand]
    plain: str
    answer: str | None
    cell: str


@dataclass(frozen=True)
class Plan:
    """With `members`, one for each notebook, its own template and tests list all of theirs under prefixed names."""

    assignment: str
    template: Template
    tests: dict[str, Test]
    files: dict[str, bytes]
    modules: tuple[str, ...] = ()
    version: str = __version__
    members: dict[str, "Plan"] = field(default_factory=dict)

    @property
    def parts(self) -> dict[str, "Plan"]:
        """The plan of each notebook that is handed in, by its prefix. Only these are run."""
        return self.members or {"": self}

    def for_text(self, text: str) -> "Plan":
        """What is asked of a notebook with this text. Nobody is held to more than their own edition said."""
        tests = {n: replace(test, demands=[d.for_text(text) for d in test.demands]) for n, test in self.tests.items()}
        return replace(self, tests=tests)

    @property
    def max_score(self) -> float:
        return sum(test.points for test in self.tests.values())

    @cached_property
    def questions(self) -> list[Question]:
        if self.members:
            return [prefixed_question(p, q) for p, part in self.members.items() for q in part.questions]
        tested = {test.cell: test.answer for test in self.tests.values()}
        return questions_in([slot.cell for slot in self.template.slots], tested)

    @property
    def written_points(self) -> float:
        return sum(question.points for question in self.questions if question.role != "test")

    @cached_property
    def fingerprint(self) -> str:
        """Changes when anything does that could change a verdict or the graded notebook."""
        if self.members:
            return hashlib.sha256(ascii({p: part.fingerprint for p, part in self.members.items()}).encode()).hexdigest()
        demands = [demand for test in self.tests.values() for demand in test.demands]
        demands += [earlier for demand in demands for earlier in demand.earlier.values()]
        checks = [(_what_marks(c), d.mistakes) for d in demands for c in (d.visible, d.hidden)]
        # A model answer and its guide are for people alone.
        cells = [
            (s.cell["source"], s.solved * (s.role != "written"), s.role, marking(s.cell)) for s in self.template.slots
        ]
        files = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        text = json.dumps(
            [self.version, self.template.filename, cells, checks, files, *[True] * self.template.unlocked]
        )
        return hashlib.sha256(text.encode()).hexdigest()


def _what_marks(check: Check) -> dict[str, Any]:
    data = check_data(replace(check, mistakes=[]))
    return data | {"examples": [{k: v for k, v in e.items() if k not in HINTS_ONLY} for e in data["examples"]]}


def _template(course: Course, notebooks: Stages) -> Template:
    cells = zip(notebooks.master.cells, notebooks.released.cells, notebooks.solved.cells, strict=True)
    slots = [
        Slot(_plain(master), released.source, solved.source, _plain(solved.get("attachments", {})))
        for master, released, solved in cells
    ]
    unlocked = course.adopted and not exercises_named(notebooks.solved)
    return Template(notebooks.filename, _plain(notebooks.master.metadata), slots, unlocked=unlocked)


def make_plan(course: Course, assignment: str, notebooks: Sequence[Stages] = (), hints: bool = True) -> Plan:
    """Without `hints` no mistake is run, which serves for the points and the fingerprint but not for grading."""
    notebooks = notebooks or [with_current_keys(course, each) for each in all_stages(course, assignment)]
    templates = to_hand_in(with_editions(course, assignment, [_template(course, each) for each in notebooks]))
    named = prefixes(course, assignment, templates)
    helpers = {
        each.filename: nbformat.writes(each.released).encode() for each in notebooks if each.filename not in named
    }
    files = support_files(course, assignment) | helpers
    parts = {named[t.filename]: Plan(assignment, t, _tests(course, assignment, t, hints), files) for t in templates}
    if list(parts) == [""]:
        return parts[""]
    slots = [prefixed_slot(prefix, slot) for prefix, part in parts.items() for slot in part.template.slots]
    tests = {
        p + cell: replace(test, name=p + test.name, cell=p + cell, answer=test.answer and p + test.answer)
        for p, part in parts.items()
        for cell, test in part.tests.items()
    }
    return Plan(assignment, Template("", {}, slots), tests, files, members=parts)


def _tests(course: Course, assignment: str, template: Template, hints: bool) -> dict[str, Test]:
    catalogue = Catalogue(course.exercise_folders)
    tests: dict[str, Test] = {}
    answer = None
    released = [cell.source for edition in template.editions for cell in edition if cell.is_answer]
    # Data sets look for the course's own files from the working folder.
    with contextlib.chdir(course.root):
        for slot in template.slots:
            if slot.role == "answer":
                answer = slot.grade_id
            elif slot.role == "written" and slot.is_code and template.unlocked:
                answer = None  # the tests below may be of this code, and not of the answer above it
            elif slot.role == "test":
                synced = course.checks(assignment) if hints else None
                test = _test(slot, answer, catalogue, course.secret, synced, released)
                if test.demands and (place := template.answers.get(test.demands[0].visible.target)) is not None:
                    test = replace(test, answer=template.slots[place].grade_id)
                _check_own_cells(test, template)
                taken = any(other.name == test.name for other in tests.values())
                tests[slot.grade_id] = replace(test, name=slot.grade_id) if taken else test
    return tests


def support_files(course: Course, assignment: str) -> dict[str, bytes]:
    """What goes beside the notebook, for students and the grader alike. The grader has no need of the checks' files."""
    source = course.root / "source" / assignment
    found = {path.relative_to(source): path for path in source.rglob("*")}
    found |= {path.relative_to(course.root): path for path in (course.root / FOLDER).rglob("*")}
    return {n.as_posix(): path.read_bytes() for n, path in sorted(found.items()) if _is_support(course, n, path)}


def _is_support(course: Course, name: Path, path: Path) -> bool:
    # nbgrader copies hidden files too, and courses keep their tests' data in them.
    clutter = ("._", ".DS_Store", ".git", ".ipynb_checkpoints", f".{PICTURES}") if course.adopted else (".",)
    left_out = any(part.startswith((*clutter, "__pycache__")) or course.ignores(part) for part in name.parts)
    return path.is_file() and not left_out and name.parts[:2] != (FOLDER, CHECKS) and name.suffix != ".ipynb"


def _test(
    slot: Slot, answer: str | None, catalogue: Catalogue, secret: str, synced: Path | None, released: Sequence[str]
) -> Test:
    """`synced` is the folder of the visible checks, without which it gives no hints. `released` are answer cells."""
    points = float(marking(slot.cell)["points"])
    try:
        body = ast.parse(slot.solved).body
    except SyntaxError:
        return Test(slot.grade_id, points, [], slot.solved, answer, slot.grade_id)
    demands, rest = [], []
    for statement in body:
        if call := named_call(statement, "grade"):
            exercise = catalogue[exercise_name(call)]
            candidate = ast.unparse(call.args[1]) if call.args[1:] else exercise.target
            with blamed_on(exercise):
                if isinstance(exercise, Stated):
                    demands.append(_stated(exercise, released))
                else:
                    demands.append(_demand(exercise, candidate, secret, synced))
        elif not named_call(statement, "check") and not _imports_grader(statement):
            rest.append(ast.unparse(statement))
    if not demands:
        # A last semicolon keeps a number from being shown, and so from being taken for a score.
        quiet = body and slot.solved.split("\n")[(body[-1].end_lineno or 0) - 1].encode()[body[-1].end_col_offset :]
        plain = "\n".join(rest + ["pass"] * bool(quiet and quiet.lstrip().startswith(b";")))
        return Test(slot.grade_id, points, [], plain, answer, slot.grade_id)
    name = demands[0].visible.name if len(demands) == 1 else slot.grade_id
    return Test(name, points, demands, "\n".join(rest), answer, slot.grade_id)


def _demand(exercise: Exercise, candidate: str, secret: str, synced: Path | None) -> Demand:
    hints = synced is not None
    mistakes = [_listed(m, source_of(m.variant)) for m in exercise.misconceptions]
    visible, hidden = exercise.visible_check(hints), exercise.hidden_check(secret, hints)
    visible = exercise.routed(visible, synced) if synced else visible
    earlier = {wording: _demand(form, candidate, secret, synced) for wording, form in exercise.earlier_forms.items()}
    small = small_check(exercise, hidden) if hints else None
    return Demand(candidate, visible, hidden, mistakes, small, earlier=earlier)


def _listed(mistake: Misconception, code: str) -> tuple[str, str, str]:
    return mistake.name, mistake.hint, code + f"\n# credit: {mistake.credit}" * bool(mistake.credit)


def _stated(question: Stated, released: Sequence[str] = ()) -> Demand:
    name = question.name
    mistakes = [_listed(mistake, as_answer(mistake.variant, name)) for mistake in question.misconceptions]
    loan = as_answer(question.reference, name) if isinstance(question, Value) else ""
    forms = map(question.as_lettered_in, released) if isinstance(question, Choice) else ()
    earlier = {wording: _stated(form) for found in forms for wording, form in found.items()}
    checks = question.visible_check(), question.hidden_check()
    return Demand(kept(name), *checks, mistakes, own_cell=name, loan=loan, earlier=earlier)


def _check_own_cells(test: Test, template: Template) -> None:
    for name in (demand.own_cell for demand in test.demands if demand.own_cell):
        above = itertools.takewhile(lambda slot: slot.grade_id != test.cell, template.slots)
        if not any(slot.role == "answer" and slot.grade_id == name for slot in above):
            raise UserError(f"`{name}` needs an Autograded answer cell with the id `{name}`, above its test.")
        if not all(demand.own_cell for demand in test.demands):
            raise UserError(f"The test cell `{test.cell}` marks both `{name}` and a function. Give each its own.")


def _imports_grader(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom("reglab_grader") | ast.Import([ast.alias("reglab_grader")]):
            return True
    return False


def _plain(node: object) -> dict:
    return json.loads(json.dumps(node))
