"""Answers that are far more alike than is usual for their question. This is for a person to look at, and no more.

A feature is a pair of nearby words, or a run of code. It weighs less the more of the class has it, and nothing if the
question itself, or one of the exercise's listed answers, has it.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse

from reglab_grader.results.tokens import Token, code, words

Feature = tuple[str, ...]
MODEL = None  # in place of a student
_NEARBY, _RUN = 4, 6  # tokens
_BLOCK = 256  # answers that are compared with the class at one time
_FEW = 0.03  # of a class, who may have the model's own code without that being the usual answer


@dataclass(frozen=True)
class Medium:
    """A pair is listed if it shares `evidence` in weight, and a part of the shorter answer that is `times` the usual.

    That part need never be more than `most`, and must always be `least`.
    """

    tokens: Callable[[str], list[Token]]
    places: Callable[[int], Iterable[tuple[int, ...]]]
    evidence: float
    times: float
    least: float
    most: float

    def features(self, text: str) -> set[Feature]:
        stems = [token.text for token in self.tokens(text)]
        return {tuple(stems[index] for index in place) for place in self.places(len(stems))}

    def threshold(self, usual: float) -> float:
        return min(max(self.times * usual, self.least), self.most)

    def marked(self, text: str, shared: set[Feature]) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is part of the evidence."""
        tokens, lit = self.tokens(text), [False] * len(text)
        for place in self.places(len(tokens)):
            if tuple(tokens[index].text for index in place) in shared:
                unbroken = place[-1] - place[0] < len(place)
                for first, last in [(place[0], place[-1])] if unbroken else zip(place, place, strict=True):
                    start, end = tokens[first].start, tokens[last].end
                    lit[start:end] = [True] * (end - start)
        pieces = groupby(zip(text, lit, strict=True), key=lambda pair: pair[1])
        return [("".join(letter for letter, _ in piece), on) for on, piece in pieces]


def _pairs(count: int) -> Iterable[tuple[int, ...]]:
    return ((first, second) for first in range(count) for second in range(first + 1, min(first + 1 + _NEARBY, count)))


def _runs(count: int) -> Iterable[tuple[int, ...]]:
    return (tuple(range(first, first + _RUN)) for first in range(count - _RUN + 1))


PROSE = Medium(words, _pairs, evidence=30, times=2.5, least=0.2, most=0.6)
CODE = Medium(code, _runs, evidence=40, times=2, least=0.4, most=0.75)


@dataclass(frozen=True)
class Match:
    """`share` is the part of their features that they have in common, and `usual` the class's median of that."""

    student: str
    other: str | None
    share: float
    usual: float
    shared: set[Feature]


def matches(
    medium: Medium, answers: Mapping[str, str], model: str, given: str, listed: Iterable[str] = ()
) -> list[Match]:
    """Each student's closest match, if it is close enough; the closest first. `given` is what all were handed."""
    if all(len(text) < 2 * medium.evidence for text in answers.values()):
        return []
    free, by_text = medium.features(given), {text: medium.features(text) for text in {*answers.values()}}
    features = {student: by_text[text] - free for student, text in answers.items()}
    if all(len(own) < medium.evidence for own in features.values()):
        return []
    ideal = medium.features(model) - free
    found = list(_with_the_model(medium, features, ideal))
    # Two students who both have the model's words are no further news, and in code those are the natural ones.
    known = ideal.union(*map(medium.features, listed)) if medium is CODE or found else set()
    found += _with_one_another(medium, {student: own - known for student, own in features.items()})
    return sorted(found, key=lambda match: (-match.share, match.student))


def _with_the_model(medium: Medium, features: dict[str, set[Feature]], model: set[Feature]) -> Iterator[Match]:
    size = max if medium is CODE else min  # right code is bound to hold much of the model's
    shares = {s: len(own & model) / (size(len(own), len(model)) or 1) for s, own in features.items()}
    usual = float(np.median(list(shares.values())))
    least, evidence = (0.9, 100) if medium is CODE else (max(medium.threshold(usual), 0.4), 60)
    close = [s for s, share in shares.items() if share >= least and len(features[s] & model) >= evidence]
    if medium is PROSE or (len(features) >= 10 and len(close) <= max(_FEW * len(features), 1)):
        yield from (Match(student, MODEL, shares[student], usual, features[student] & model) for student in close)


def _with_one_another(medium: Medium, features: dict[str, set[Feature]]) -> Iterator[Match]:
    students, counts = list(features), Counter(feature for own in features.values() for feature in own)
    common = math.log(min(max(len(students) / 8, 4), 40))
    weights = {feature: max(1 - math.log(max(count - 1, 1)) / common, 0) for feature, count in counts.items()}
    totals = np.array([sum(map(weights.__getitem__, own)) for own in features.values()])
    columns = {feature: n for n, feature in enumerate(f for f, count in counts.items() if count > 1 and weights[f])}
    rows = [[feature for feature in own if feature in columns] for own in features.values()]
    values = [math.sqrt(weights[feature]) for row in rows for feature in row]
    indices, ends = [columns[feature] for row in rows for feature in row], np.cumsum([0, *map(len, rows)])
    table = sparse.csr_array((values, indices, ends), shape=(len(students), len(columns) or 1))
    closest = []
    for start in range(0, len(students), _BLOCK):
        for index, shared in enumerate((table[start : start + _BLOCK] @ table.T).toarray(), start):
            shared[index] = 0
            # Without the added weight, two answers of a few words would be alike by chance.
            shares = shared / (np.minimum(totals, totals[index]) + medium.evidence / 2)
            other = int(np.where(shared >= medium.evidence, shares, 0).argmax())
            closest.append((index, other, shares[other] * (shared[other] >= medium.evidence), shares.max()))
    usual = float(np.median([nearest for *_, nearest in closest]))
    pairs = {(min(a, b), max(a, b)): share for a, b, share, _ in closest if share >= medium.threshold(usual)}
    for (a, b), share in pairs.items():
        yield Match(students[a], students[b], float(share), usual, {*rows[a]} & {*rows[b]})
