"""Questions whose answer is stated, as a value or a choice. What students are given depends on its form alone."""

import contextlib
import keyword
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from reglab.checking.assess import assess
from reglab.checking.choices import chosen, letters_of
from reglab.checking.compare import DEFAULT, Tolerance, numbers
from reglab.checking.plain import decode, encode
from reglab.checking.spec import Check, Example, Mistake, Response
from reglab.checking.stated import FORMS
from reglab.checking.trial import Trial
from reglab_grader.errors import UserError
from reglab_grader.questions.answers import Given
from reglab_grader.questions.exercise import Misconception, blamed_on


class Stated:
    """What `Value` and `Choice` share. It answers to the same calls as an `Exercise`."""

    alternatives: Sequence[Any] = ()
    topic = ""
    home = Path()  # the course's folder, from which data sets look for its own files

    def __init__(self, name: str, reveal: bool) -> None:
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise UserError(f"{name!r} cannot name a {type(self).__name__}. Give the variable that students set.")
        self.name = self.target = name
        self.reveal = reveal
        self.misconceptions: list[Misconception] = []

    @property
    def reference(self) -> Given:
        raise NotImplementedError

    def hidden_check(self, secret: str = "", mistakes: bool = True) -> Check:
        raise NotImplementedError

    def visible_check(self, mistakes: bool = True) -> Check:
        hidden = self.hidden_check()
        if self.reveal:
            return hidden
        return self._check({key: hidden.form[key] for key in ("kind", "options", "several") if key in hidden.form})

    def routed(self, visible: Check, folder: Path) -> Check:
        return visible

    def _check(self, form: dict[str, Any], answer: Any = None, tolerance: Tolerance = DEFAULT) -> Check:
        example = Example("", {}, Response(encode(answer)))
        return Check(self.name, self.name, "", "reglab.probes:_itself", None, [], tolerance, [example], [], form)

    def _refusal(self, why: str) -> UserError:
        return UserError(f"The {type(self).__name__} `{self.name}` {why}.")


class Value(Stated):
    """A number, array or table that the student computes. `answer` may be a function of no arguments that gives it.

    Whole numbers must be exact unless a tolerance is given. With `reveal`, the visible check knows the answer.
    """

    def __init__(
        self,
        name: str,
        answer: Any,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        ordered: bool = False,
        reveal: bool = False,
    ) -> None:
        super().__init__(name, reveal)
        if not all(t is None or (isinstance(t, int | float) and 0 <= t < math.inf) for t in (rtol, atol)):
            raise self._refusal("needs tolerances that are numbers, and not negative")
        self._answer, self.rtol, self.atol, self.ordered = answer, rtol, atol, ordered
        if not callable(answer):
            self.hidden_check()

    def mistake(self, name: str, hint: str, answer: Any, *, credit: float = 0) -> None:
        """A wrong value. A student who gives it gets `hint`, and this share of the points."""
        self.misconceptions.append(Misconception(name, hint, Given(self._plain(answer)), credit))

    @property
    def seems_rounded(self) -> bool:
        """Typed like 1.8427 with no tolerance, so the exact answer would fail. 0.1 and 0.25 are taken as exact."""
        x = self._answer
        if type(x) is not float or self.rtol is not None or self.atol is not None:
            return False
        return float(f"{x:.1g}") != x == float(f"{x:.6g}") and not (x * 16).is_integer()

    @property
    def reference(self) -> Given:
        answer = self._plain(self._answer)
        within = [f"{self.rtol * 100:g}%"] if self.rtol else []
        within += [f"{self.atol:g}"] if self.atol else []
        close = f", right to within {' plus '.join(within)}" if within else ""
        if self.rtol is None and self.atol is None and _kind(answer) in ("number", "array", "series", "table"):
            close = ", with no rounding"
        return Given(answer, self.name, f"Set `{self.name}` to {FORMS[_kind(answer)]}{close}.")

    def hidden_check(self, secret: str = "", mistakes: bool = True) -> Check:
        answer = self._plain(self._answer)
        check = self._check({"kind": _kind(answer)}, self._compared(answer), self._tolerance(answer))
        if not assess(check, Trial([Response(encode(answer))])).passed:
            raise self._refusal("has an answer that cannot be compared, such as NaN")
        listed = []
        for mistake in self.misconceptions:
            response = Response(encode(self._compared(mistake.variant.value)))
            listed.append(Mistake(mistake.name, mistake.hint, [response], mistake.credit))
            if (finding := assess(replace(check, mistakes=listed), Trial([response]))).misconception != mistake.name:
                cause = "passes" if finding.passed else f"would be told: {finding.advice.rstrip('.')}"
                raise self._refusal(f"has a mistake, `{mistake.name}`, that {cause}")
        return replace(check, mistakes=listed)

    def _plain(self, answer: Any) -> Any:
        if callable(answer):
            with contextlib.chdir(self.home), blamed_on(self):
                answer = answer()
        data = encode(pd.Series(answer) if isinstance(answer, dict) else answer)
        if data is None or "{'opaque': " in repr(data) or "{'plot': " in repr(data):
            raise self._refusal(f"needs a number, text, an array or a table as its answer, not {answer!r:.60}")
        return decode(data)

    def _compared(self, answer: Any) -> Any:
        """Whole numbers are compared exactly, so with a tolerance they must not be whole."""
        if self.rtol is None and self.atol is None:
            return answer
        if isinstance(answer, pd.DataFrame):
            return answer.astype(dict.fromkeys(answer.select_dtypes("integer"), float))
        if numbers(answer) is None or isinstance(answer, bool):
            return answer
        return answer.astype(float) if isinstance(answer, pd.Series) else np.asarray(answer, float)[()]

    def _tolerance(self, answer: Any) -> Tolerance:
        """The usual `atol` lets rounding pass for zero, and must not let zero pass for a small answer."""
        rtol, atol = DEFAULT.rtol if self.rtol is None else self.rtol, self.atol
        if atol is None:
            array = numbers(answer.select_dtypes("number") if isinstance(answer, pd.DataFrame) else answer)
            sizes = np.abs([] if array is None else array.ravel())
            least = float(sizes[sizes > 0].min(initial=math.inf))
            if least < 10 * DEFAULT.atol:
                raise self._refusal(f"holds {least:.1g}. Give atol=1e-9 if that stands for zero, and atol=0 if not")
            atol = DEFAULT.atol if least == math.inf or 0 in sizes else min(DEFAULT.atol, least * rtol / 100)
        return Tolerance(rtol, atol, labels=True, ordered=self.ordered)


class Choice(Stated):
    """Options, lettered from a. With a list as `answer`, students choose all that apply, for `partial` credit.

    `reasons` say, by letter, why an option is wrong. With `reveal`, the visible check knows the answer.
    """

    def __init__(
        self,
        name: str,
        options: Sequence[str],
        answer: str | Sequence[str],
        *,
        reasons: Mapping[str, str] | None = None,
        partial: bool = True,
        reveal: bool = False,
    ) -> None:
        super().__init__(name, reveal)
        if not isinstance(options, list | tuple) or not 2 <= len(options) <= len(ascii_lowercase):
            raise self._refusal(f"needs a list of 2 to {len(ascii_lowercase)} options")
        self.options = [" ".join(str(option).split()) for option in options]
        if len(set(self.options) - {""}) < len(options):
            raise self._refusal("has an option that is empty, or the same as another")
        self.answer, self.partial = self._letters(answer, "answer"), partial
        self.several = len(self.answer) > 1 or isinstance(answer, list | tuple | set)
        if not isinstance(reasons or {}, Mapping):
            raise self._refusal('needs its reasons by letter, as in reasons={"a": "…"}')
        said = (reasons or {}).items()
        self.reasons = {letter: str(text) for key, text in said for letter in self._letters(key, "reason for")}
        if not self.several and self.answer[0] in self.reasons:
            raise self._refusal(f"gives a reason why ({self.answer[0]}) is wrong, but that is its answer")
        check = self.hidden_check()
        for letter in letters_of(self.options):
            wrong = sorted({letter} ^ set(self.answer)) if self.several else letter
            if (found := assess(check, Trial([Response(wrong)]))).misconception:
                self.misconceptions.append(Misconception(found.misconception, found.advice, Given(wrong)))

    @property
    def reference(self) -> Given:
        how = "Choose all that apply, and set `{}` to a list of their letters, each in quotes."
        how = how if self.several else "Choose one, and set `{}` to its letter, in quotes."
        listed = (f"  ({letter}) {text}" for letter, text in zip(ascii_lowercase, self.options, strict=False))
        answer = self.answer if self.several else self.answer[0]
        return Given(answer, self.name, "\n".join([how.format(self.name), *listed]))

    def hidden_check(self, secret: str = "", mistakes: bool = True) -> Check:
        form = {"options": self.options, "several": self.several, "reasons": self.reasons, "partial": self.partial}
        return self._check(form, self.answer)

    def as_lettered_in(self, cell: str) -> dict[str, "Choice"]:
        """By its wording, this question as a released cell lettered it, if that was in another order."""
        listing = re.search(rf"(?m)^#.*`{self.name}`.*((\n# +\([a-z]\) .*)+)", cell)
        then = re.findall(r"\n# +\([a-z]\) (.*)", listing[1]) if listing else []
        moved = {text: then.index(text) for text in self.options if text in then}
        if not listing or all(self.options.index(text) == place for text, place in moved.items()):
            return {}
        # Those that are left on both sides have been reworded.
        new, old = ([text for text in options if text not in moved] for options in (self.options, then))
        moved |= dict(zip(new, map(then.index, old), strict=True)) if len(new) == len(old) else {}
        letter = {ascii_lowercase[self.options.index(text)]: ascii_lowercase[place] for text, place in moved.items()}
        if not (right := [letter[each] for each in self.answer if each in letter]):
            return {}
        reasons = {letter[each]: text for each, text in self.reasons.items() if each in letter}
        answer = right if self.several else right[0]
        return {listing[0]: Choice(self.name, then, answer, reasons=reasons, partial=self.partial, reveal=self.reveal)}

    def _letters(self, given: Any, what: str) -> list[str]:
        if not (letters := chosen(given, self.options)):
            last = letters_of(self.options)[-1]
            raise self._refusal(f"has the {what} {given!r}, which is not among its options, a to {last}")
        return sorted(letters)


def _kind(answer: Any) -> str:
    for kind, types in {"truth": bool, "text": str, "set": set, "series": pd.Series, "table": pd.DataFrame}.items():
        if isinstance(answer, types):
            return kind
    return "list" if numbers(answer) is None else "array" if np.ndim(answer) else "number"
