"""Small cases of the hidden kind, to show a student whose answer fails only the hidden ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reglab.checking.assess import assess
from reglab.checking.compare import numbers
from reglab.checking.plain import encode
from reglab.checking.spec import Check, Example, Response
from reglab.checking.trial import Trial, run_trial
from reglab.checking.wording import show
from reglab_grader.questions.exercise import Case, Exercise

_ROWS = (3, 5)
_MOST_CASES, _LONGEST = 14, 900  # and the characters in which one can be written down


def small_check(exercise: Exercise, hidden: Check) -> Check:
    """They are drawn without the secret, cut down and rounded. None is one of the hidden cases themselves."""
    found: dict[str, Example] = {}
    secret = [example.data for example in hidden.examples]
    for case in exercise.hidden(np.random.default_rng(0)):
        refusal = Response(error=case.raises.__name__ if case.raises else None)
        for arguments in _smaller(case):
            if 0 < len(text := _written(arguments)) <= _LONGEST:
                data = {name: encode(value) for name, value in arguments.items()}
                found |= {} if data in secret else {text: Example(case.label, data, refusal)}
    shortest = [found[text] for text in sorted(found, key=len)[:_MOST_CASES]]
    check = replace(hidden, examples=shortest, mistakes=[], without=[])
    pairs = zip(check.examples, run_trial(exercise.reference, check.request()).responses, strict=True)
    kept = [replace(e, expected=r) for e, r in pairs if r.error == e.expected.error and _is_finite(r.value)]
    check = _met_by(replace(check, examples=kept), Trial([example.expected for example in kept]))
    # Cutting a case down can take it outside what the exercise allows. Right answers then disagree on it.
    for alternative in exercise.alternatives[-2:]:
        check = _met_by(check, run_trial(alternative, check.request()))
    return check


def _met_by(check: Check, trial: Trial) -> Check:
    failed = list(_failed(check, trial))
    return replace(check, examples=[example for example in check.examples if example not in failed])


def a_failing_case(check: Check, trial: Trial) -> str:
    """It quotes nothing that the student's code gave, since that code has seen the hidden cases."""
    for example in _failed(check, trial):
        wanted = example.expected
        if wanted.error or check.rule:
            should = f"it should raise {wanted.error}" if wanted.error else "it does not do what the exercise asks"
        else:
            should = f"the result should be {show(wanted.value, 6)}"
        return f" Try {_written(example.arguments)}: {should}."
    return ""


def _failed(check: Check, trial: Trial) -> Iterator[Example]:
    for example, response in zip(check.examples, trial.responses, strict=True):
        if not assess(replace(check, examples=[example]), Trial([response]), hidden=True).passed:
            yield example


def _smaller(case: Case) -> Iterator[dict[str, Any]]:
    arguments = case.arguments
    if any(name.startswith("_") for name in arguments):
        yield arguments  # the rule's own arguments may rest on every digit
        return
    lengths = [len(value) for value in arguments.values() if isinstance(value, np.ndarray) and value.ndim]
    for rows in (*(rows for rows in _ROWS if rows < max(lengths, default=0)), None):
        yield {name: _cut(value, max(lengths, default=0), rows) for name, value in arguments.items()}


def _cut(value: Any, length: int, rows: int | None) -> Any:
    """The rows are turned round, so that a hidden case that is small already is not given away as it stands."""
    if isinstance(value, np.ndarray) and value.ndim and len(value) == length:
        value = value[:rows][::-1].copy()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return (
            np.array([_rounded(number) for number in value.flat]).reshape(value.shape)
            if value.size < _LONGEST
            else value
        )
    return _rounded(value) if isinstance(value, float) else value


def _rounded(number: float) -> float:
    return float(round(number, 1) if abs(number) >= 10 else f"{number:.3g}")


def _written(arguments: dict[str, Any]) -> str:
    given = {name: value for name, value in arguments.items() if not name.startswith("_")}
    texts = [f"{name}={_literal(value)}".replace("`", "'") for name, value in given.items()]
    return ", ".join(f"`{text}`" for text in texts)


def _literal(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"pd.DataFrame({value.to_dict('list')!r})"
    return repr(value.tolist() if hasattr(value, "tolist") else value)


def _is_finite(value: Any) -> bool:
    array = numbers(value)
    return array is None or bool(np.isfinite(array).all())
