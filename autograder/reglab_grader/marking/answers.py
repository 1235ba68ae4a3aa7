"""One student's answer, with all that a marker needs to see of it."""

from dataclasses import dataclass

from reglab_grader.course import Course
from reglab_grader.grading.graded_notebook import GradedCell, graded_cells, graded_path, pictures_of
from reglab_grader.grading.plan import Plan
from reglab_grader.intake.answers import is_whole
from reglab_grader.marks.standing import Line


@dataclass(frozen=True)
class Shown:
    line: Line
    cells: list[GradedCell]

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells)


def shown(course: Course, plan: Plan, student: str, line: Line) -> Shown:
    """A task has no cell of its own, and an answer that was left blank may stand in another cell."""
    assert line.answer
    path = graded_path(course, plan, student, name := line.question.answer)
    name = "" if is_whole(name) else name
    if name and line.answer.attempted:
        is_code = any(slot.is_code for slot in plan.template.slots if slot.grade_id == name)
        text = line.answer.text
        # Code that a person marks is often there for what it draws or prints.
        ran = graded_cells(path) if is_code and line.question.role == "written" else []
        outputs = next((cell.outputs for cell in ran if cell.grade_id == name.rpartition("/")[2]), [])
        return Shown(line, [GradedCell(text, is_code, True, pictures_of(path, name, text), outputs=outputs)])
    cells = graded_cells(path) if not name or line.answer.unsure else []
    if not name and line.question.role == "task":
        # Its answer is most likely just below it.
        own = line.question.grade_id.rpartition("/")[2]
        start = next((place for place, cell in enumerate(cells) if cell.grade_id == own), 0)
        cells = [*cells[start:], *cells[:start]]
    return Shown(line, [cell for cell in cells if cell.students and not (name and (cell.is_code or cell.grade_id))])
