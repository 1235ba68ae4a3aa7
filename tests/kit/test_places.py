"""What a check says of a mistake that nobody listed: the line, the piece and the kind, and never the mending."""

import random
import re
import sys
import textwrap

import numpy as np
import pytest
from benchmarks.written_answers import checks_of, notebook_with, run_cell

from course_material import ASSIGNMENTS, exercises_of
from reglab.checking import visible
from reglab.checking.cards import finding_card
from reglab.checking.errors import in_plain_words, same_complaint
from reglab.checking.spec import load_check
from reglab.checking.visible import examine

HOME = {exercise.target: assignment for assignment in ASSIGNMENTS for exercise in exercises_of(assignment).values()}


def cell(code):
    """The answer's text, its name and the number of the line that ends in `# here`."""
    lines = textwrap.dedent(code).strip().splitlines()
    line = next((number for number, text in enumerate(lines, start=1) if text.endswith("# here")), None)
    text = "\n".join(lines).replace("  # here", "")
    return text, next(name for name in re.findall(r"(?m)^(?:def|class) (\w+)", text) if name in HOME), line


def finding(code):
    text, target, _ = cell(code)
    with notebook_with(HOME[target], text) as namespace:
        findings = (examine(name, namespace, locating=True) for name in checks_of(HOME[target], target))
        return next(found for found in findings if not found.passed)


@pytest.fixture
def unlisted(monkeypatch):
    """No mistake is listed, so that the general means are all that there is."""
    monkeypatch.setattr(visible, "load_check", lambda name, **_: load_check(name, mistakes=False))


PLACED = {
    "a total that is not reset": (
        """
        def predict(Z, w):
            out = []
            total = 0  # here
            for row in Z:
                for a, b in zip(row, w):
                    total += a * b
                out.append(total)
            return np.array(out)
        """,
        "total = 0",
        "How often does it run",
    ),
    "a bracket": (
        """
        def mse(y_true, y_pred):
            return np.mean(y_true - y_pred ** 2)  # here
        """,
        "y_true - y_pred ** 2",
        "brackets",
    ),
    "a product for a square, under a docstring": (
        '''
        def mse(y_true, y_pred):
            """Mean squared error.

            y_true, y_pred: (n,). σ is not used.
            """
            errors = y_pred - y_true
            return np.mean(errors * 2)  # here
        ''',
        "errors * 2",
        "operator",
    ),
    "a caret": (
        """
        def mse(y_true, y_pred):
            squares = (y_pred - y_true) ^ 2  # here
            return np.mean(squares)
        """,
        "(y_pred - y_true) ^ 2",
        "`^` is not a power",
    ),
    "a shape as two arguments": (
        """
        def add_intercept(X):
            ones = np.ones(len(X), 1)  # here
            return np.hstack([ones, X])
        """,
        "np.ones(len(X), 1)",
        "A shape is one argument",
    ),
    "a return inside the loop": (
        """
        def mae(y_true, y_pred):
            total = 0
            for a, b in zip(y_true, y_pred):
                total += abs(a - b)
                return total / len(y_true)  # here
        """,
        "return total / len(y_true)",
        "How often does it run",
    ),
    "pooled statistics": (
        """
        def zscore_scale(X_train, X_new):
            rows = np.vstack([X_train, X_new])  # here
            sigma = np.where(np.ptp(rows, axis=0) == 0, 1, rows.std(axis=0))
            return (X_new - rows.mean(axis=0)) / sigma
        """,
        "X_new",
        "",
    ),
    "a stop on the change in length": (
        """
        def gradient_descent(gradient, start, lr, tol, max_iter):
            path = [start]
            for _ in range(max_iter):
                w = path[-1]
                new = w - lr * gradient(w)
                path.append(new)
                if not np.isfinite(new).all():
                    break
                if abs(np.linalg.norm(new) - np.linalg.norm(w)) < tol:  # here
                    break
            return np.array(path)
        """,
        "np.linalg.norm(w)",
        "",
    ),
    "a point that is never advanced": (
        """
        def gradient_descent(gradient, start, lr, tol, max_iter):
            w, path = start, [start]
            for _ in range(max_iter):
                new = w - lr * gradient(w)  # here
                path.append(new)
                if not np.isfinite(new).all() or np.linalg.norm(new - w) < tol:
                    break
            return np.array(path)
        """,
        "new = w - lr * gradient(w)",
        "never brought up to date",
    ),
    "a mean with no axis": (
        """
        def gradient_step(Z, y, w, lr):
            errors = Z @ w - y
            gradient = 2 * np.mean(Z * errors[:, None])  # here
            return w - lr * gradient
        """,
        "np.mean(Z * errors[:, None])",
        "axis",
    ),
    "a stop on the change in cost": (
        """
        def fit_batch_gd(Z, y, start, lr, tol, max_iter):
            w = start
            for steps in range(1, max_iter + 1):
                old, w = w, gradient_step(Z, y, w, lr)
                if not np.isfinite(w).all():
                    raise OverflowError
                if abs(np.mean((Z @ w - y) ** 2) - np.mean((Z @ old - y) ** 2)) < tol:  # here
                    break
            return w, steps
        """,
        "np.mean((Z @ old - y) ** 2)",
        "",
    ),
    "* for @": (
        """
        def fit_basis(basis, x, y, x_new):
            w = np.linalg.lstsq(basis(x), y)[0]
            return w, basis(x_new) * w  # here
        """,
        "basis(x_new) * w",
        "operator",
    ),
    "a slack outside its bracket": (
        """
        def choose_degree(degrees, errors, slack):
            limit = 1 + slack * errors.min()  # here
            return degrees[errors <= limit].min()
        """,
        "1 + slack * errors.min()",
        "brackets",
    ),
    "hard labels": (
        """
        def log_loss(Z, y, w, alpha):
            p = predict_class(Z, w)  # here
            p = np.clip(p, 1e-15, 1 - 1e-15)
            loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
            return loss + alpha / 2 * np.sum(w[1:] ** 2)
        """,
        "predict_class(Z, w)",
        "",
    ),
    "a spare factor": (
        """
        def log_loss_gradient(Z, y, w, alpha):
            p = sigmoid(Z @ w)
            gradient = Z.T @ ((p - y) * p * (1 - p)) / len(y)  # here
            gradient[1:] += alpha * w[1:]
            return gradient
        """,
        "(p - y) * p * (1 - p)",
        "",
    ),
    "=- for -=": (
        """
        def fit_softmax(Z, Y, alpha, lr, epochs):
            W = np.zeros((Z.shape[1], Y.shape[1]))
            for _ in range(epochs):
                W =- lr * softmax_gradient(Z, Y, W, alpha)  # here
            return W
        """,
        "W =- lr",
        "old value",
    ),
    "the least key": (
        """
        def select_model(scores):
            means = {name: errors.mean() for name, errors in scores.items()}
            best = scores[min(means)]  # here
            limit = best.mean() + best.std() / np.sqrt(len(best))
            return next(name for name in scores if means[name] <= limit)
        """,
        "min(means)",
        "",
    ),
    "a score for an error": (
        """
        def evaluate(fit, X_train, y_train, X_test, y_test):
            model = fit(X_train, y_train)
            train = model.score(X_train, y_train)
            test = model.score(X_test, y_test)  # here
            baseline = np.sqrt(np.mean((y_train.mean() - y_test) ** 2))
            return {"train": train, "test": test, "baseline": baseline}
        """,
        "model.score(X_test, y_test)",
        "",
    ),
    "a slip in a helper": (
        """
        def size(e):
            return e if e > 1 else -e  # here

        def mae(y_true, y_pred):
            return sum(size(a - b) for a, b in zip(y_true, y_pred)) / len(y_true)
        """,
        "e > 1",
        "",
    ),
}


LISTED = {"a stop on the change in length": "change_in_length", "a stop on the change in cost": "change_in_cost"}


@pytest.mark.parametrize("key", [key for key in PLACED if key not in LISTED])
def test_the_piece_at_fault_is_quoted_with_its_line(key, unlisted):
    code, piece, words = PLACED[key]
    found = finding(code)
    line, quoted = re.fullmatch(r"Line (\d+), `(.*)`: [^`]*", found.place).groups()
    assert (int(line), piece in quoted, words in found.hint) == (cell(code)[2], True, True), found.hint
    assert found.listing[1] == quoted and found.place in repr(finding_card("name", found))


@pytest.mark.parametrize("key", PLACED)
def test_a_listed_hint_is_given_only_to_its_own_mistake(key):
    text, target, _ = cell(PLACED[key][0])
    with notebook_with(HOME[target], text) as namespace:
        found = examine(target, namespace)
    assert not found.passed and found.misconception == (LISTED | {"a score for an error": "r2_as_error"}).get(key)


def test_the_card_marks_the_piece_and_escapes_the_code():
    code = (
        "def mse(y_true, y_pred):\n    # <b>é</b>\n    é = y_pred - y_true\n    return np.mean(é + é) if 1 < 2 else 0"
    )
    page = finding_card("mse", finding(code))._repr_html_()
    assert re.search(r"  4      return np.mean\(<mark[^>]*>é \+ é</mark>\) if 1 &lt; 2", page) and "<b>" not in page


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("np.cumsum(Z @ w)", "running total"),
        ("np.full(len(Z), (Z @ w).mean() + 0.3)", "Every entry is the same"),
        ("np.append((Z @ w)[:-1], 0.3)", "Only the last entry is wrong"),
        ("np.append((Z @ w)[0], np.exp(Z @ w)[1:])", "Only the first entry is right"),
    ],
)
def test_the_shape_of_the_difference_is_read(body, words):
    with notebook_with(HOME["predict"], f"def predict(Z, w):\n    return {body}") as namespace:
        assert words in examine("predict", namespace).advice


def test_an_input_that_comes_back_unchanged_is_named(unlisted):
    assert "That is `v` just as it came in" in finding("def soft_threshold(v, t):\n    return v").hint


@pytest.mark.parametrize(
    ("code", "part"),
    [
        ("def fit_simple(x, y):\n    return 0.3, np.cov(x, y)[0, 1] / np.var(x, ddof=1)", "as `w0`;"),
        ("def fit_basis(b, x, y, new):\n    w = np.linalg.lstsq(b(x), y)[0]\n    return w, w", "as `y_new`;"),
        ("def fit_batch_gd(Z, y, start, lr, tol, max_iter):\n    return start + 0.3, 1", "as `w`;"),
        ("def learning_curve(*arguments):\n    return [0.3], [0.4]", "as `train_rmse`;"),
    ],
)
def test_the_wrong_part_of_a_pair_has_the_name_that_the_text_gives_it(code, part):
    text, target, _ = cell(code)
    with notebook_with(HOME[target], text) as namespace:
        assert part in examine(target, namespace).happened


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("raise NotImplementedError()\n    return np.mean((a - b) ** 2)", 3),
        ("result = np.mean((a - b) ** 2)\n    raise NotImplementedError()", 4),
    ],
)
def test_a_raise_that_was_left_in_is_pointed_out(body, line):
    found = finding(f'def mse(a, b):\n    """Words."""\n    {body}')
    assert found.outcome == "error" and "still in the way" in found.advice
    assert found.place.startswith(f"Line {line}, `raise NotImplementedError()`")


def test_a_raise_alone_is_no_attempt():
    assert finding('def mse(a, b):\n    """Words."""\n    raise NotImplementedError()').outcome == "not_attempted"


UNBOUNDED = """def fit_batch_gd(Z, y, w, lr, tol, max_iter):
    steps = 0
    while True:
        steps += 1
        {}
        if np.linalg.norm(w - old) < tol:
            return w, steps"""


def test_a_loop_that_ignores_its_limit_is_marked_and_the_argument_named():
    found = finding(UNBOUNDED.format("old, w = w, gradient_step(Z, y, w, lr)"))
    assert found.place.startswith("Line 3, `while True`") and "never uses `max_iter`" in found.advice


@pytest.mark.parametrize(
    "step",
    [
        "old, w = w, gradient_step(Z, y, w, lr)",
        "try:\n            old, w = w, gradient_step(Z, y, w, lr)\n        except:\n            pass",
    ],
)
def test_a_check_that_would_not_end_stops_itself(step, monkeypatch):
    monkeypatch.setattr(visible, "time_limit", lambda: 1)
    with notebook_with(HOME["fit_batch_gd"], UNBOUNDED.format(step)) as namespace:
        found = examine("fit_batch_gd_divergence", namespace, locating=True)
    assert found.outcome == "timeout" and "going round the loop at line 3 of `fit_batch_gd`" in found.happened
    assert repr(finding_card("fit_batch_gd", found)).startswith("fit_batch_gd: did not end.")


def test_an_interrupt_gives_a_card_and_no_traceback(monkeypatch):
    shown = []
    monkeypatch.setattr(visible, "display", shown.append)
    with notebook_with(HOME["mse"], "def mse(a, b):\n    for _ in a:\n        raise KeyboardInterrupt") as namespace:
        namespace["check"] = visible.check
        run_cell("check('mse')", namespace)
    assert "going round the loop at line 2 of `mse`" in repr(shown[0])


def test_a_check_leaves_variables_and_random_state_as_they_were():
    code = """
calls, seen, table, rng = 0, [], np.zeros(3), np.random.default_rng(1)
import random
def mae(a, b):
    global calls, made
    calls, made = calls + 1, 1
    seen.append(rng.random() + random.random() + np.random.rand())
    table[0] += 1
    return np.mean(abs(a + b))
"""

    def state(namespace):
        generators = namespace["rng"].bit_generator.state, random.getstate(), repr(np.random.get_state())
        return {name: id(value) for name, value in namespace.items()}, generators, sys.gettrace(), np.geterr()

    with notebook_with(HOME["mae"], code) as namespace:
        before = state(namespace)
        assert "`a + b`" in examine("mae", namespace, locating=True).place
        assert state(namespace) == before
        assert (namespace["calls"], namespace["seen"], namespace["table"].tolist()) == (0, [], [0, 0, 0])


def test_code_that_writes_a_file_is_not_run_in_other_forms(tmp_path):
    log = tmp_path / "log"
    found = finding(f"def mae(a, b):\n    open({str(log)!r}, 'a').write('x')\n    return np.mean(abs(a + b))")
    with notebook_with(HOME["mae"], ""):
        assert (found.place, log.read_text()) == ("", "x" * len(load_check("mae").examples))


@pytest.mark.parametrize(
    "lines",
    [
        "n = 9\n    for _ in range(9):\n        n = n + n",
        "rows, row = [], []\n    for _ in range(9):\n        rows.append(row)\n    np.array(rows)",
        "n = 10**5\n    np.ones((n, 2)).sum() + sum([0] * 9) + np.c_[a, b].sum()",
        "np.polyfit(a - 0.5, b / 1, 1)",
        "i = 0\n    while i < 3:\n        try:\n            i += 1\n        except:\n            pass",
    ],
    ids=["powers", "a list in itself", "memory", "LAPACK", "a bare except"],
)
def test_edits_that_would_run_away_are_cut_short(lines, capfd):
    found = finding(f"def mae(a, b):\n    {lines}\n    return np.sin(np.cos(a).sum() * b).sum()")
    assert found.outcome == "wrong" and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("np.ones(3) + np.ones(2)", "(3,) and (2,)"),
        ("np.ones((3, 2)) @ np.ones(3)", "matrix product"),
        ("1 if np.ones(2) else 0", "one yes or no"),
        ("range(4 / 2)", "whole number"),
        ("np.ones(2)[0.5]", "An index must be"),
        ("[1, 2] * 0.5", "on a list"),
        ("np.ones(2).mean + 1", "Call it"),
        ("[].append(1)[0]", "None"),
        ("float(np.ones(2))", "one number is wanted"),
        ("len(np.ones(2).sum())", "as if it were several"),
        ("np.hstack([np.ones(2), np.ones((2, 2))])", "do not line up"),
        ("np.ones(2).sum(axis=1)", "does not have"),
        ("np.linalg.inv(np.ones((2, 2)))", "no inverse"),
        ("np.ones(2)[:0].min()", "empty"),
        ("np.add(np.arange(2), 0.5, out=np.arange(2))", "cannot take decimals"),
        ("[1].mean()", "`list` has no `mean`"),
        ("np.avg", "nothing called `avg`"),
    ],
)
def test_a_common_error_is_put_in_plain_words(code, words):
    with pytest.raises(Exception) as caught:
        eval(code)
    kind = next(c.__name__ for c in caught.type.__mro__ if c.__module__ == "builtins")
    assert words in in_plain_words(kind, str(caught.value))


def test_two_versions_of_one_complaint_are_the_same_but_other_shapes_are_not():
    old, new = (f"only {which} arrays can be converted to Python scalars" for which in ("length-1", "0-dimensional"))
    assert same_complaint("TypeError", old, new)
    one, other = (f"operands could not be broadcast together with shapes (3,) ({n},)" for n in (2, 4))
    assert not same_complaint("ValueError", one, other)


@pytest.mark.parametrize(("sign", "passes"), [("-", True), ("+", False)])
def test_a_table_from_an_earlier_answer_does_not_fail_a_later_check(sign, passes):
    code = f"""
import pandas as pd
def softmax(S):
    powers = np.exp(S - S.max(axis=1, keepdims=True))
    return pd.DataFrame(powers / powers.sum(axis=1, keepdims=True))
def softmax_gradient(Z, Y, W, alpha):
    gradient = sum(np.outer(z, p {sign} y) for z, p, y in zip(Z, softmax(Z @ W), Y)) / len(Z)
    gradient[1:] += alpha * W[1:]
    return gradient
"""
    with notebook_with(HOME["softmax"], code) as namespace:
        own, found = namespace["softmax"], examine("softmax_gradient", namespace)
        assert namespace["softmax"] is own
    assert (found.passed, "the form of your `softmax`'s result" in found.advice) == (passes, passes)


def test_an_error_inside_an_earlier_answer_is_given_the_line_that_calls_it():
    code = "def fit_softmax(Z, Y, alpha, lr, epochs):\n    return softmax_gradient(Z, Y, np.zeros((9, 9)), alpha)"
    assert "raised ValueError at line 2:" in finding(code).happened


def test_a_while_loop_is_stopped_by_its_own_rule_and_not_by_the_whole_limit(monkeypatch):
    monkeypatch.setattr(visible, "time_limit", lambda: 1)
    monkeypatch.setattr("reglab.checking.endless._GRACE", float("inf"))
    code = "def predict(Z, w):\n    i = 0\n    while i < 10**8 and len(Z):\n        i += 1"
    assert "going round the loop at line 3" in finding(code).happened
