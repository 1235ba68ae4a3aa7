"""python -m benchmarks.fit_weights: fit `reglab/locating/weights.json` to the tuning answers, and never the fresh ones.

A statement's chance of being the faulty one is the softmax, over its answer's statements, of its clues' weighted sum.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from benchmarks.written_answers import Written, checks_of, notebook_with, written
from reglab.checking.spec import check_on, load_check
from reglab.checking.trial import hushed
from reglab.checking.visible import examine
from reglab.locating.answer import answer_of
from reglab.locating.clues import Clues
from reglab.locating.evidence import Evidence, gather
from reglab.locating.place import WEIGHTS

PENALTY = 1.0
LISTED = 0.3  # what an answer counts for if it would never need a place, because its mistake is listed


class Sample(NamedTuple):
    """For each statement of one answer."""

    clues: list[dict[str, float]]
    faulty: list[bool]
    weight: float


def samples_of(one: Written) -> list[Sample]:
    """An answer that matches a listed mistake serves too, as if that one had not been listed."""
    with notebook_with(one.assignment, one.code) as namespace, hushed():
        for name in checks_of(one.assignment, one.target):
            if not (finding := examine(name, namespace)).passed:
                check = load_check(name)
                check = replace(check, mistakes=[m for m in check.mistakes if m.hint != finding.advice])
                answer = answer_of(namespace[one.target], check_on)
                evidence = answer and gather(answer, check, seconds=20)
                return [sample_of(one, evidence, finding.named)] if evidence else []
    return []


def sample_of(one: Written, evidence: Evidence, listed: bool) -> Sample:
    clues = Clues(evidence)
    faulty = [evidence.answer.written[statement.node].lineno in one.faulty for statement in clues.statements]
    return Sample(list(map(clues.of, clues.statements)), faulty, LISTED if listed else 1)


def fitted(samples: list[Sample]) -> dict[str, float]:
    samples = [sample for sample in samples if any(sample.faulty)]
    vectoriser = DictVectorizer(sparse=False)
    X = vectoriser.fit_transform([clues for sample in samples for clues in sample.clues])
    faulty = np.concatenate([sample.faulty for sample in samples])
    answer = np.repeat(np.arange(len(samples)), [len(sample.faulty) for sample in samples])
    counts = np.array([sample.weight for sample in samples])

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(X @ w)
        whole, right = np.bincount(answer, odds), np.bincount(answer, odds * faulty)
        gradient = X.T @ (counts[answer] * (odds / whole[answer] - odds * faulty / right[answer]))
        return counts @ np.log(whole / right) + PENALTY * w @ w / 2, gradient + PENALTY * w

    w = minimize(loss, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(vectoriser.feature_names_, w, strict=True)}


def save(weights: dict[str, float]) -> None:
    WEIGHTS.write_text(json.dumps({name: weight for name, weight in weights.items() if weight}, indent=0) + "\n")


def _tuning() -> Iterator[Sample]:
    with ProcessPoolExecutor() as pool:
        for samples in pool.map(samples_of, [one for one in written("tuning*") if one.kind != "right"]):
            yield from samples


if __name__ == "__main__":
    save(fitted(list(_tuning())))
