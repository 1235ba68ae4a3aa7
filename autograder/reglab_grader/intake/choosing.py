"""Find the assignment's notebook among a submission's files, by content."""

from dataclasses import replace

from reglab_grader.errors import UnreadableError
from reglab_grader.intake.files import Submission, unpacked
from reglab_grader.intake.reading import SubmittedCell, looks_like_notebook, read_cells
from reglab_grader.intake.rebuild import Rebuilt, rebuild
from reglab_grader.intake.template import Template, asked_in

MAX_NOTEBOOKS = 100
Notebooks = dict[str, list[SubmittedCell]]


def notebooks_in(submission: Submission, megabytes: float) -> tuple[Notebooks, list[str]]:
    """The readable notebooks by name, and what is wrong with each of the others."""
    if submission.refusal:
        raise UnreadableError(submission.refusal)
    notebooks, troubles = {}, []
    for name, data in unpacked(submission.files, megabytes):
        try:
            if isinstance(data, UnreadableError):
                raise data
            if looks_like_notebook(name, data):
                notebooks[name] = read_cells(name, data)
        except UnreadableError as error:
            troubles.append(str(error))
        if len(notebooks) > MAX_NOTEBOOKS:
            raise UnreadableError(f"{name} takes the submission past the limit of {MAX_NOTEBOOKS} notebooks.")
    if not notebooks:
        names = ", ".join(list(submission.files)[:5]) or "no file"
        raise UnreadableError(" ".join(troubles[:5]) or f"No notebook was handed in; the submission holds {names}.")
    return notebooks, troubles[:5]


def take_in(template: Template, submission: Submission, megabytes: float) -> Rebuilt:
    """Rebuild the notebook that attempts most answers; a tie goes to the released name, then the last by name."""
    notebooks, troubles = notebooks_in(submission, megabytes)
    candidates = {name: rebuild(template, cells) for name, cells in notebooks.items() if template.affinity(cells)}
    if not candidates:
        others = [
            f"{name} is another notebook{_title(cells)}{_asks(cells)}." for name, cells in list(notebooks.items())[:5]
        ]
        advice = (
            f"This assignment asks for {_some(template.asks)}. If that file is another assignment's, hand in this "
            f"one's {template.filename}. If it is another edition, copy the answers into the one that was released."
        )
        raise UnreadableError(" ".join([*troubles, *others, advice]))

    def rank(name: str) -> tuple[int, bool, str]:
        attempted = sum(map(bool, _texts(candidates[name])))
        return attempted, name.rpartition("/")[2] == template.filename, name

    name = max(candidates, key=rank)
    chosen = candidates[name]
    if troubles and not rank(name)[0]:
        raise UnreadableError(" ".join([*troubles, f"{name} can be read, but is blank."]))
    notes = list(troubles)
    if rivals := [other for other in candidates if _texts(candidates[other]) != _texts(chosen)]:
        notes.append(
            f"Graded {name} and not {', '.join(rivals[:5])}: the notebook with the most answers counts, "
            "then the one with the released name, then the last by name."
        )
    elif name != template.filename:
        notes.append(f"Graded {name}, recognised by its content.")
    return replace(chosen, notes=notes + list(dict.fromkeys(chosen.notes)))


def fits(template: Template, submission: Submission, megabytes: float) -> bool | None:
    """Whether a submission holds this assignment's notebook. None if it holds no notebook that can be read."""
    try:
        return any(map(template.affinity, notebooks_in(submission, megabytes)[0].values()))
    except UnreadableError:
        return None


def _texts(rebuilt: Rebuilt) -> list[str]:
    return [answer.text for answer in rebuilt.answers.values()]


def _asks(cells: list[SubmittedCell]) -> str:
    return f", which asks for {_some(names)}" if (names := asked_in(cells)) else ""


def _some(names: set[str]) -> str:
    return ", ".join(f"`{name[:40]}`" for name in sorted(names)[:3]) + (" and more" if len(names) > 3 else "")


def _title(cells: list[SubmittedCell]) -> str:
    titles = (cell.source for cell in cells if not cell.is_code and cell.source.startswith("# "))
    return next((f' ("{title.splitlines()[0][2:60]}")' for title in titles), "")
