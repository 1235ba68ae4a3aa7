"""Messages for a notebook, as HTML that suits any theme and as plain text."""

import html
import re
from dataclasses import dataclass

from reglab.checking.assess import Finding
from reglab.checking.timing import STOPPED

# Text inherits the theme's colour and backgrounds are translucent, so one style suits light and dark.
_COLOURS = {"good": "0, 158, 115", "bad": "213, 94, 0", "idle": "128, 128, 128", "noted": "0, 114, 178"}
_MARKS = {"good": "✓", "bad": "✗", "idle": "○", "noted": "●"}
_STATES = {"passed": ("good", "passed"), "not_attempted": ("idle", "not attempted"), "timeout": ("bad", "too slow")}
_STATES["undecided"] = ("idle", "cannot be checked until what it calls is right")


@dataclass(frozen=True, repr=False)
class Card:
    """A title over some lines. Text between backticks is code, and nothing else is markup."""

    tone: str
    title: str
    lines: tuple[str, ...] = ()
    printed: str = ""
    share: float | None = None
    listing: tuple[str, ...] = ()  # as a finding's

    def __repr__(self) -> str:
        printed = [f"Your code printed:\n{self.printed}"] if self.printed else []
        return "\n".join([self.title, *self.lines, *printed])

    def _repr_html_(self) -> str:
        colour = _COLOURS[self.tone]
        body = f"<strong>{_MARKS[self.tone]} {markup(self.title)}</strong>"
        if self.share is not None:
            body += (
                f'<div style="margin:6px 0;max-width:24em;background-color:rgba({_COLOURS["idle"]}, 0.3)">'
                f'<div style="height:8px;width:{self.share:.0%};background-color:rgb({_COLOURS["good"]})">'
                "</div></div>"
            )
        body += "".join(f'<div style="margin-top:3px">{markup(line)}</div>' for line in self.lines)
        body += listing_html(self.listing)
        if self.printed:
            body += f'<div style="margin-top:6px">Your code printed:</div><pre>{html.escape(self.printed)}</pre>'
        return (
            f'<div class="reglab-card reglab-{self.tone} tex2jax_ignore mathjax_ignore" role="status" '
            f'style="border-left:4px solid rgb({colour});background-color:rgba({colour}, 0.12);'
            f'padding:8px 12px;margin:4px 0;line-height:1.5">{body}</div>'
        )


def markup(text: str) -> str:
    """Escape `text`, and set what stands between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def listing_html(listing: tuple[str, ...]) -> str:
    if not listing:
        return ""
    before, piece, after = map(html.escape, listing)
    mark = f"color:inherit;background-color:rgba({_COLOURS['bad']}, 0.35);text-decoration:underline;padding:0"
    style = "margin:8px 0 0;padding:6px 8px;white-space:pre-wrap;background-color:rgba(128, 128, 128, 0.12)"
    return f'<pre style="{style}">{before}<mark style="{mark}">{piece}</mark>{after}</pre>'


def finding_card(name: str, finding: Finding, printed: str = "") -> Card:
    tone, words = _state(finding)
    lines: tuple[str, ...] = (finding.happened, finding.place, finding.advice)
    if finding.outcome == "not_attempted":
        lines = (finding.advice or "Write your answer in the cell above, run that cell, then run this one.",)
    return Card(tone, f"{name}: {words}.", tuple(filter(None, lines)), printed, listing=finding.listing)


def progress_card(findings: dict[str, Finding], *footer: str) -> Card:
    answered = sum(finding.unmarked for finding in findings.values())
    passed = sum(finding.passed for finding in findings.values()) - answered
    title = [f"{passed} of {len(findings) - answered} checks pass."] * (len(findings) > answered or not answered)
    title += [f"{answered} answer{'s' * (answered > 1)} will be marked after you hand in."] * bool(answered)
    states = {name: _state(finding) for name, finding in findings.items()}
    lines = [f"{_MARKS[tone]} `{name}`: {words}" for name, (tone, words) in states.items()]
    return Card(
        "idle" if passed + answered < len(findings) else "noted" if answered else "good",
        " ".join(title),
        (*lines, *footer),
        share=(passed + answered) / max(len(findings), 1),
    )


def _state(finding: Finding) -> tuple[str, str]:
    if finding.unmarked:
        return "noted", "answered, and will be marked"
    if finding.outcome == "timeout" and finding.happened.startswith(STOPPED):
        return "bad", "did not end"
    return _STATES.get(finding.outcome, ("bad", "not yet"))
