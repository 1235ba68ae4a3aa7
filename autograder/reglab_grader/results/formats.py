"""One submission's result in each format that `score` offers."""

import json
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reglab_grader.verdicts import Result, whole


def as_text(result: Result) -> str:
    if result.score is None:
        return f"No score ({result.status}). {' '.join(result.notes)}"
    width = max(map(len, result.exercises), default=0)
    lines = [f"{result.assignment}: {result.score:g} / {result.max_score:g}", ""]
    for name, mark in result.exercises.items():
        lines.append(f"  {name:{width}}  {mark.points:g} / {mark.max_points:g}  {mark.outcome.replace('_', ' ')}")
        lines += [f"      {text}" for text in (mark.happened, mark.advice) if text and mark.outcome != "not_attempted"]
    return "\n".join(lines + [f"Note: {note}" for note in result.notes])


def as_json(result: Result) -> str:
    return json.dumps(result.record(), indent=1)


def as_junit(result: Result) -> str:
    """A wrong answer is a failure. An error means that there is no score at all."""
    lost = sum(mark.outcome != "passed" for mark in result.exercises.values())
    counts = {"tests": len(result.exercises) or 1, "failures": lost, "errors": int(result.score is None), "skipped": 0}
    root = Element("testsuites")
    suite = _element(root, "testsuite", name=result.assignment or "reglab", **counts)
    if result.score is None:
        case = _element(suite, "testcase", name="submission", classname=suite.get("name"))
        _element(case, "error", type=result.status, message=" ".join(result.notes))
    else:
        _properties(suite, score=result.score, max_score=whole(result.max_score))
    for name, mark in result.exercises.items():
        case = _element(suite, "testcase", name=name, classname=result.assignment)
        _properties(case, points=whole(mark.points), max_points=whole(mark.max_points))
        if mark.outcome != "passed":
            failure = _element(case, "failure", type=mark.misconception or mark.outcome, message=mark.hint)
            failure.text = failure.get("message")
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="us-ascii").decode()


def as_markdown(result: Result) -> str:
    if result.score is None:
        return f"### No score ({result.status.replace('_', ' ')})\n\n{_inert(' '.join(result.notes))}"
    lines = [f"### {_inert(result.assignment)}: {result.score:g} / {result.max_score:g}", ""]
    lines += ["| Exercise | Points | Outcome | Hint |", "|---|---|---|---|"]
    for name, mark in result.exercises.items():
        points, outcome = f"{mark.points:g} / {mark.max_points:g}", mark.outcome.replace("_", " ")
        lines.append(f"| {_inert(f'`{name}`')} | {points} | {outcome} | {_inert(mark.hint)} |")
    return "\n".join(lines + [f"\nNote: {_inert(note)}" for note in result.notes])


def as_gradescope(result: Result) -> str:
    """With no score, Gradescope reports a failure of the autograder, which is right only if the fault is ours."""
    page: dict[str, object] = {"output_format": "text", "extra_data": {"status": result.status}}
    page |= {"visibility": "visible", "stdout_visibility": "hidden"}
    if result.status == "grader_error":
        return json.dumps(page | {"output": "The grader failed, through no fault of yours. Tell your instructor."})
    notes = result.notes if result.score is not None else ["Not graded. Mend this and submit again:", *result.notes]
    tests = [
        {
            "name": name,
            "score": whole(mark.points),
            "max_score": whole(mark.max_points),
            "status": "passed" if mark.outcome == "passed" else "failed",
            "output": mark.hint,
            "output_format": "text",
        }
        for name, mark in result.exercises.items()
    ]
    return json.dumps(page | {"score": result.score or 0, "output": "\n".join(notes), "tests": tests}, indent=1)


def _element(parent: Element, tag: str, **attributes: object) -> Element:
    allowed = {k: re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "?", str(v)) for k, v in attributes.items()}
    return SubElement(parent, tag, allowed)


def _properties(parent: Element, **values: object) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        _element(properties, "property", name=name, value=value)


def _inert(text: str) -> str:
    """Text that Markdown cannot take for a link, a tag or a table's edge. What stood in backticks stays code."""
    escaped = re.sub(r"[!-/:-@\[-_{-~]", lambda m: m[0] if m[0] in ".,;?'-+=/()" else f"&#{ord(m[0])};", text)
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", " ".join(escaped.split())).replace("`", "&#96;")


FORMATS: dict[str, Callable[[Result], str]] = {
    "text": as_text,
    "json": as_json,
    "junit": as_junit,
    "markdown": as_markdown,
    "gradescope": as_gradescope,
}
