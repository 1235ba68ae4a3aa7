"""Find the assignment's notebooks among a submission's files, by content."""

from collections.abc import Sequence
from dataclasses import replace

from reglab_grader.errors import UnreadableError
from reglab_grader.intake.files import Submission, unpacked
from reglab_grader.intake.reading import SubmittedCell, looks_like_notebook, read_cells
from reglab_grader.intake.rebuild import Rebuilt, rebuild
from reglab_grader.intake.template import Template, asked_in, likeliest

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


def take_in(templates: Sequence[Template], submission: Submission, megabytes: float) -> list[Rebuilt | None]:
    """Each of the assignment's notebooks, or None for one that plainly was not handed in."""
    notebooks, troubles = notebooks_in(submission, megabytes)
    shares = _shared_out(templates, notebooks)
    if not any(shares):
        named = [template for template in templates if template.filename in notebooks]
        raise _not_found((named or templates)[0], notebooks, troubles)
    strays = {name: cells for name, cells in notebooks.items() if not any(name in share for share in shares)}
    for template in (template for template, share in zip(templates, shares, strict=True) if not share):
        # A zero is given only where no file can be the missing one.
        suspects = {n: c for n, c in strays.items() if asked_in(c) or n.rpartition("/")[2] == template.filename}
        if troubles or suspects:
            raise _not_found(template, suspects, troubles)
        own = template.asks.difference(*(other.asks for other in templates if other is not template))
        if holders := [name for name, cells in notebooks.items() if len(own & asked_in(cells)) > len(own) / 2]:
            raise UnreadableError(
                f"{holders[0]} also holds the answers of {template.filename}. Hand in a file for each."
            )
    return [_chosen(t, share, troubles) if share else None for t, share in zip(templates, shares, strict=True)]


def _shared_out(templates: Sequence[Template], notebooks: Notebooks) -> list[Notebooks]:
    """The files that may be each template. No file is taken for two."""
    shares: dict[str, Notebooks] = {template.filename: {} for template in templates}
    for name, cells in notebooks.items():
        fitting = [template for template in templates if template.affinity(cells)]
        best = likeliest(fitting, name, cells) if fitting[1:] else fitting
        if best[1:]:
            names = " or ".join(template.filename for template in best)
            raise UnreadableError(f"{name} could be {names}. Give it the name under which it was released.")
        for template in best:
            shares[template.filename][name] = cells
    return list(shares.values())


def _not_found(template: Template, notebooks: Notebooks, troubles: list[str]) -> UnreadableError:
    others = [f"{name} is another notebook{_title(c)}{_asks(c)}." for name, c in list(notebooks.items())[:5]]
    advice = (
        f"This assignment asks for {_some(template.asks) or 'a task'}. If that file is another assignment's, hand in "
        f"this one's {template.filename}. If it is another edition, copy the answers into the one that was released."
    )
    unscored = f"So {template.filename} cannot be graded, and there is no score without it."
    return UnreadableError(" ".join([*troubles, *others, advice if others else unscored]))


def _chosen(template: Template, notebooks: Notebooks, troubles: list[str]) -> Rebuilt:
    """Rebuild the notebook that attempts most answers; a tie goes to the released name, then the last by name."""
    candidates = {name: rebuild(template, cells) for name, cells in notebooks.items()}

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


def fits(templates: Sequence[Template], submission: Submission, megabytes: float) -> bool | None:
    """Whether a submission holds any of this assignment's notebooks. None if it holds none that can be read."""
    try:
        notebooks = notebooks_in(submission, megabytes)[0].values()
        return any(template.affinity(cells) for template in templates for cells in notebooks)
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
