"""How a class, a plot or a table is tried when its exercise has no probe: as the reference shows that it should be."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from reglab.checking.drawings import Plot
from reglab.checking.plain import Opaque, decode, has_table
from reglab.checking.spec import Response
from reglab.checking.trial import hushed
from reglab.probes.plots import NEW_AXES, result_and_plot
from reglab_grader.errors import UserError

_CALL = "reglab.probes:call"


def default_probe(name: str, reference: Callable[..., Any], calls: Sequence[str], case: dict[str, Any]) -> str:
    """What `reglab.checking.spec.resolve` takes. `case` is one case's encoded arguments."""
    if inspect.isclass(reference):
        calls = [calls] if isinstance(calls, str) else list(calls) or _usual_calls(name, reference, case)
        made_with = list(inspect.signature(reference).parameters)
        return f"from reglab.probes.objects import using\nusing({made_with!r}, {calls!r})"
    if calls:
        raise UserError(f"The exercise {name} has `calls`, which are for a class, but its reference is a function.")
    try:
        with hushed():
            result, plot = result_and_plot(reference, {k: decode(v) for k, v in case.items() if k[0] != "_"})
    except Exception:  # making the check will report it
        return "reglab.probes.plots:drawn" if NEW_AXES in case.values() else _CALL
    if not plot.panels:
        return _CALL
    return f"reglab.probes.plots:{'drawn' if _is_only_drawing(result) else 'returned'}"


def _is_only_drawing(result: Any) -> bool:
    if isinstance(result, list | tuple) or getattr(result, "dtype", None) == "O":
        return all(map(_is_only_drawing, result))
    return isinstance(result, Plot | Opaque | None)


def _usual_calls(name: str, reference: type, case: dict[str, Any]) -> list[str]:
    """Each public method in turn, given the case's arguments that have its parameters' names."""
    calls = []
    for title, method in vars(reference).items():
        if inspect.isfunction(method) and (title == "__call__" or not title.startswith("_")):
            _, *parameters = inspect.signature(method).parameters.values()
            wanted = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
            if lacking := [argument for argument in wanted if argument not in case]:
                raise UserError(
                    f"The cases of {name} have no `{lacking[0]}` for its `{title}`. Add one, or say what to do with "
                    'the class, as in calls=["fit(X, y)", "transform(X_new)"].'
                )
            calls.append(f"{title}({', '.join(wanted)})")
    if not calls:
        raise UserError(f'Say what to do with the class {name}, as in calls=["fit(X, y)", "coef_"].')
    return calls


def without_statements(response: Response) -> Response:
    """A call that the reference makes only for its effect may return anything."""
    if response.error:
        return response
    return replace(response, data={"dict": [pair for pair in response.data["dict"] if pair[1] is not None]})


def with_axes(reference: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """A function that needs an `ax` to draw on is given one."""
    parameters = inspect.signature(reference).parameters
    if "ax" not in parameters or "ax" in arguments:
        return arguments
    place, pairs = list(parameters).index("ax"), list(arguments.items())
    needed = parameters["ax"].default is inspect.Parameter.empty or place < sum(n[0] != "_" for n in arguments)
    return dict([*pairs[:place], ("ax", NEW_AXES), *pairs[place:]]) if needed else arguments


def asks_for_labels(reference: Callable[..., Any]) -> bool:
    """Whether students are told to return a table. If not, the reference may do so only by the way."""
    told = (
        f"{inspect.signature(reference).return_annotation} {(inspect.getdoc(reference) or '').partition('Return')[2]}"
    )
    return bool(re.search(r"\b(Series|DataFrame)\b", told))


def asks_for_order(reference: Callable[..., Any], responses: Sequence[Response]) -> bool:
    """Whether students are told how to sort a table that they return."""
    if not any(has_table(response.data) for response in responses):
        return False
    told = re.sub(r"(any|no particular) order|order (does not|doesn't) matter", "", inspect.getdoc(reference) or "")
    sorting = r"\b(sort(s|ed)?|ranked|order(ed)?|ascending|descending|\w+st (first|last|to \w+st))\b"
    return bool(re.search(sorting, told, re.I))
