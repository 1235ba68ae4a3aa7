"""One submission's verdict in each format that `score` offers."""

import json
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reglab_grader.grading.verdict import Verdict, whole


def as_text(verdict: Verdict) -> str:
    if verdict.score is None:
        return f"No score ({verdict.status}). {' '.join(verdict.notes)}"
    width = max(map(len, verdict.exercises), default=0)
    lines = [f"{verdict.assignment}: {verdict.score:g} / {verdict.max_score:g}", ""]
    for name, mark in verdict.exercises.items():
        lines.append(f"  {name:{width}}  {mark.points:g} / {mark.max_points:g}  {mark.in_words}")
        lines += [
            f"      {text}"
            for text in (mark.happened, mark.place, mark.advice)
            if text and mark.outcome != "not_attempted"
        ]
    return "\n".join(lines + [f"Note: {note}" for note in verdict.notes])


def as_json(verdict: Verdict) -> str:
    return json.dumps(verdict.record(), indent=1)


def as_junit(verdict: Verdict) -> str:
    """A wrong answer is a failure. An error means that there is no score at all."""
    lost = sum(mark.outcome != "passed" for mark in verdict.exercises.values())
    counts = {
        "tests": len(verdict.exercises) or 1,
        "failures": lost,
        "errors": int(verdict.score is None),
        "skipped": 0,
    }
    root = Element("testsuites")
    suite = _element(root, "testsuite", name=verdict.assignment or "reglab", **counts)
    if verdict.score is None:
        case = _element(suite, "testcase", name="submission", classname=suite.get("name"))
        _element(case, "error", type=verdict.status, message=" ".join(verdict.notes))
    else:
        _properties(suite, score=verdict.score, max_score=whole(verdict.max_score))
    for name, mark in verdict.exercises.items():
        case = _element(suite, "testcase", name=name, classname=verdict.assignment)
        _properties(case, points=whole(mark.points), max_points=whole(mark.max_points))
        if mark.outcome != "passed":
            failure = _element(case, "failure", type=mark.misconception or mark.outcome, message=mark.hint)
            failure.text = failure.get("message")
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="us-ascii").decode()


def as_markdown(verdict: Verdict) -> str:
    if verdict.score is None:
        return f"### No score ({verdict.status.replace('_', ' ')})\n\n{_inert(' '.join(verdict.notes))}"
    lines = [f"### {_inert(verdict.assignment)}: {verdict.score:g} / {verdict.max_score:g}", ""]
    lines += ["| Exercise | Points | Response | Hint |", "|---|---|---|---|"]
    for name, mark in verdict.exercises.items():
        points, outcome = f"{mark.points:g} / {mark.max_points:g}", mark.in_words
        lines.append(f"| {_inert(f'`{name}`')} | {points} | {outcome} | {_inert(mark.hint)} |")
    return "\n".join(lines + [f"\nNote: {_inert(note)}" for note in verdict.notes])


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


FORMATS: dict[str, Callable[[Verdict], str]] = {
    "text": as_text,
    "json": as_json,
    "junit": as_junit,
    "markdown": as_markdown,
}
