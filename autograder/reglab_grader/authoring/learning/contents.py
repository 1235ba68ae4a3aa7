"""The contents page, which is written again whenever a notebook is saved."""

import contextlib
from urllib.parse import quote

from reglab.starting.work import NEWS, write
from reglab_grader.authoring.learning.folder import CONTENTS
from reglab_grader.authoring.learning.progress import Progress, Standing

BUTTON = "My progress"
_PAGE = """\
# Regression Lab

{lead}

| Lesson | Time | Checks passed | Next |
|:--|:--|:--|:--|
{rows}

This page counts what you have **saved**. To bring it up to date, press **{button}** at the top right.

- Run each cell with **Shift+Enter**. The check below each exercise tells you which mistake you made.
- Stuck? Open the three steps of help, one at a time. The link below each question shows its solution.
- You mark your own written answers, with the guide beside each model answer.
- There is nothing to hand in. For the grader's hidden tests too, run `reglab score NOTEBOOK` in a terminal.
- To stop, save and choose File > Shut Down. `reglab learn` brings you back here.
"""


def write_contents(progress: Progress) -> list[Standing]:
    lessons = [progress.standing(lesson) for lesson in progress.lessons]
    passed, checks = sum(len(lesson.passed) for lesson in lessons), sum(len(lesson.checks) for lesson in lessons)
    unfinished = [lesson for lesson in lessons if lesson.unwritten or lesson.passed != lesson.checks]
    begun = [lesson for lesson in unfinished if lesson.begun]
    furthest = max((place for place, lesson in enumerate(lessons) if lesson.begun), default=0)
    ahead = [lesson for lesson in unfinished if lessons.index(lesson) >= furthest] or begun or unfinished
    if not ahead:
        lead = "**You have finished the course.**"
    else:
        lead = f"**{'Carry on' if any(lesson.begun for lesson in lessons) else 'Begin'} with {_link(ahead[0])}.**"
    lead += f" {passed} of {checks} checks pass."
    if (progress.folder / NEWS).is_file():
        lead += f" Lessons have been corrected: see [what changed]({NEWS})."
    write(
        progress.folder / CONTENTS, _PAGE.format(lead=lead, button=BUTTON, rows="\n".join(map(_row, lessons))).encode()
    )
    return lessons


def keep_contents_true(progress: Progress) -> None:
    """Until `progress` is stopped. It watches the files, so work that is saved by any editor counts."""
    seen: list[int] = []
    while not progress.stopped_within(0.3):
        # A file may be gone or locked for the moment of a save.
        with contextlib.suppress(OSError):
            times = [path.exists() and path.stat().st_mtime_ns for path in map(progress.path, progress.lessons)]
            if times != seen:
                for lesson, standing in zip(progress.lessons, write_contents(progress), strict=True):
                    if standing.waiting and not progress.stopped_within(0):
                        progress.check(lesson)
                        write_contents(progress)
                seen = times


def _link(lesson: Standing) -> str:
    return f"[{lesson.title}]({quote(lesson.path)})"


def _row(lesson: Standing) -> str:
    marks = "".join("●" if name in lesson.passed else "○" for name in lesson.checks)
    return (
        f"| {_link(lesson)} | {lesson.time} | {len(lesson.passed)} of {len(lesson.checks)} {marks} | {_next(lesson)} |"
    )


def _next(lesson: Standing) -> str:
    if lesson.waiting:
        return "*Checking your last save…*"
    if lesson.trouble or not lesson.begun:
        return lesson.trouble or "Not begun"
    if failing := [name for name in lesson.checks if name not in lesson.passed]:
        return f"`{failing[0]}`"
    return "The written question" if lesson.unwritten else "✓ Done"
