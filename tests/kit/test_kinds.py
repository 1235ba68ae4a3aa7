"""Values, choices, tables, plots and classes, each judged in this process."""

import matplotlib
import numpy as np
import pandas as pd
import pytest

from reglab.checking.assess import assess
from reglab.checking.spec import check_text, parse_check
from reglab.checking.trial import run_trial
from reglab_grader import Case, Choice, Exercise, Value
from reglab_grader.errors import UserError
from reglab_grader.questions.answers import solution_cell
from reglab_grader.questions.exercise import judge
from reglab_grader.questions.verifier import flaws

matplotlib.use("agg")
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

OPTIONS = ["It overfits", "It underfits, badly", "Neither", "Both"]


def marked(question, answer):
    return judge(question, answer, "secret")


def seen(question, answer):
    check = parse_check(check_text(question.visible_check()))
    return assess(check, run_trial(answer, check.request()))


@pytest.mark.parametrize(
    "answer",
    ["b", "B", "b)", "(b)", " b. ", "Option B", "it underfits, badly.", "b) It underfits, badly", ["b"], np.str_("b")],
)
def test_a_choice_is_read_however_it_is_written(answer):
    assert marked(Choice("why", OPTIONS, answer="b"), answer).passed


@pytest.mark.parametrize("answer", ["a", "e", "", 1, 2, True, "ab", ["a", "b"], "b) Neither", "not b", "bad", [], len])
def test_no_other_choice_earns_anything(answer):
    finding = marked(Choice("why", OPTIONS, answer="b"), answer)
    assert (finding.outcome, finding.credit) == ("wrong", 0)


@pytest.mark.parametrize(
    ("answer", "share"),
    [
        *((right, 1) for right in (["c", "a"], "a, c", "A and C", "ac", {"a", "c"}, ("Neither", "a", "a"))),
        ("a", 0.5),
        ("a, b, c", 0.5),
        ("a, b", 0),
        ("b", 0),
        ("abcd", 0),
        (["a", "c", "z"], 0),
    ],
)
def test_several_options_earn_their_share(answer, share):
    finding = marked(Choice("why", OPTIONS, answer=["a", "c"]), answer)
    assert (1 if finding.passed else finding.credit) == share
    assert not marked(Choice("why", OPTIONS, answer=["a", "c"], partial=False), answer).credit


def test_ticking_everything_earns_nothing_even_where_nearly_all_is_right():
    finding = marked(Choice("why", OPTIONS, answer="a, b, c", reasons={"Both": "They exclude each other."}), "abcd")
    assert finding.credit == 0 and "(d) is wrong. They exclude each other." in finding.advice


def test_options_that_are_numbers_or_differ_by_case_go_by_their_text():
    assert [marked(Choice("k", [2, 1, 0.5], answer="b"), k).passed for k in (1, "1", 2, 0.5)] == [1, 1, 0, 0]
    assert [marked(Choice("k", ["X", "x"], answer="b"), k).passed for k in ("x", "X")] == [True, False]


MEANS = pd.Series({"Ayr": 3.5, "Bath": 1.0})
VALUES = [
    (Value("v", 1.8427, rtol=1e-3), [1.843, np.array([1.843]), np.array(1.843)], [1.84, "1.8427", np.nan, np.inf]),
    (Value("v", 1.8427, rtol=1e-3), [pd.Series([1.843]), np.float32(1.843)], [[1.8427] * 2, -1.8427, len]),
    (Value("v", 0, rtol=1e-3), [0, -0.0, 3e-16], [1e-4, np.nan]),
    (Value("v", 0, atol=0.01), [0.009], [0.011]),
    (Value("v", 3e-12, rtol=0.01, atol=0), [3.01e-12], [0, 4e-12]),
    (Value("v", 2e-8, rtol=0.01), [2.01e-8], [2.05e-8]),
    (Value("v", 1234567), [1234567.0], [1234568]),
    (Value("v", 250000, rtol=0.01), [251000], [253000]),
    (Value("v", False), [False, np.False_], [True, "False", []]),
    (Value("v", "Bath"), [" bath", np.array(["Bath"])], ["Ayr", ["Bath", "Ayr"]]),
    (Value("v", [1.5, np.nan]), [np.array([[1.5], [np.nan]])], [[1.5, 0], 1.5, [np.nan, 1.5]]),
    (Value("v", ["age", "size"]), [pd.Index(["age", "size"])], [["size", "age"], "age"]),
    (Value("v", {"age", "size"}), [["size", "age"], {"size", "age"}], [{"age"}, ["age", "size", "rooms"]]),
    (Value("v", lambda: MEANS), [MEANS[::-1], dict(MEANS)], [MEANS.to_numpy(), MEANS.set_axis(["Bath", "Ayr"])]),
    (Value("v", dict(MEANS)), [MEANS.to_frame()], [MEANS.reset_index(drop=True)]),
    (Value("v", pd.DataFrame({"n": [1000], "t": ["a"]}), rtol=0.01), [{"t": ["a"], "n": [1001]}], [{"n": [1000]}]),
    (Value("v", MEANS, ordered=True), [MEANS], [MEANS[::-1]]),
]


@pytest.mark.parametrize(("value", "right", "wrong"), VALUES)
def test_a_value_is_right_in_any_form_and_within_its_tolerance(value, right, wrong):
    exec(solution_cell(value.reference), namespace := {})
    assert all(marked(value, answer).passed and seen(value, answer).unmarked for answer in [*right, namespace["v"]])
    assert {marked(value, answer).outcome for answer in wrong} == {"wrong"}


@pytest.mark.parametrize(
    "pair",
    [
        (Value("v", 1.8427), Value("v", 0)),
        (Value("v", [1, 2]), Value("v", np.eye(3))),
        (Value("v", MEANS), Value("v", pd.Series([1, 2, 3]))),
        (Choice("v", OPTIONS, "a", reasons={"b": "No."}), Choice("v", OPTIONS, "d")),
        (Choice("v", OPTIONS, ["a"]), Choice("v", OPTIONS, "b, c, d", partial=False)),
    ],
)
def test_what_students_get_is_the_same_whatever_the_answer(pair):
    one, other = ((check_text(q.visible_check()), q.reference.comment) for q in pair)
    assert one == other


def test_the_visible_check_knows_the_answer_only_when_asked_to():
    assert [seen(Value("v", 2.5, reveal=True), v).passed for v in (2.5, 3)] == [True, False]
    assert not seen(Choice("v", OPTIONS, "a", reveal=True), "a").unmarked
    assert "one number" in seen(Value("v", 2.5), "2.5").hint and "one letter" in seen(Choice("v", OPTIONS, "a"), 1).hint


def with_mistake(answer, **more):
    value = Value("v", 2.0, rtol=0.1)
    value.mistake("near", "A hint.", answer, **more)
    return value.hidden_check()


@pytest.mark.parametrize(
    ("define", "cause"),
    [
        (lambda: Choice("v", OPTIONS, answer="e"), "not among its options, a to d"),
        (lambda: Choice("v", OPTIONS, answer=1), "not among its options"),
        (lambda: Choice("v", OPTIONS, answer=[]), "not among its options"),
        (lambda: Choice("v", "abc", answer="a"), "a list of 2 to 26"),
        (lambda: Choice("v", ["Yes", "Yes"], answer="a"), "same as another"),
        (lambda: Choice("v", OPTIONS, answer="a", reasons={"a": "No."}), "that is its answer"),
        (lambda: Choice("v", OPTIONS, answer="a", reasons={"f": "No."}), "reason for 'f'"),
        (lambda: Value("the slope", 1), "cannot name a Value"),
        (lambda: Value("v", None), "needs a number"),
        (lambda: Value("v", np.nan), "NaN"),
        (lambda: Value("v", object()), "needs a number"),
        (lambda: Value("v", 1, rtol="1%"), "tolerances"),
        (lambda: Value("v", 3e-12), "atol=0"),
        (lambda: with_mistake(2.1), "`near`, that passes"),
        (lambda: with_mistake(3, credit=50), "share of the points"),
    ],
)
def test_a_mistyped_definition_is_refused(define, cause):
    with pytest.raises(UserError, match=cause):
        define()


def returning(table, told=False, **more):
    def reference(n):
        return table

    reference.__doc__ = "Returns a Series." if told else None
    return Exercise(reference, visible=[Case(n=1)], hidden=lambda rng: [Case(n=2)], **more)


FRAME = pd.DataFrame({"price": [3.5, 1.0, np.nan], "kind": ["flat", "house", None]}, index=["Ayr", "Bath", "Ely"])
ROWS = FRAME.reset_index(drop=True)
TWINS = pd.Series([1.0, 2, 3], index=["a", "b", "a"])
NESTED = pd.Series([1.0, 2, 3], index=pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]))
CLASSES = pd.Series([5.0, 7, 9]).groupby([0, 1, 1]).mean()
DAYS = pd.Series([1.0, 2], index=pd.date_range("2024-01-01", periods=2))
BINS = pd.Series([1.0, 2], index=pd.cut([1, 5], [0, 2, 9]))


@pytest.mark.parametrize("table", [MEANS, FRAME, TWINS, NESTED, NESTED.unstack(), CLASSES, DAYS, BINS])
def test_a_table_goes_by_its_labels(table):
    exercise = returning(table)
    forms = [table[::-1], table.iloc[:, ::-1] if table.ndim == 2 else table.to_frame(), table.to_numpy()]
    assert all(seen(exercise, lambda n, form=form: form).passed for form in forms)
    wrong = [table.set_axis(np.roll(table.index, 1)), table[1:], pd.concat([table, table[:1]]), table[::-1].to_numpy()]
    wrong += [table.set_axis(table.columns[::-1], axis=1), table.T] if table.ndim == 2 else [table + 1]
    assert {seen(exercise, lambda n, form=form: form).outcome for form in [*wrong, None, "text", {}]} == {"wrong"}


def test_labels_and_order_count_where_they_are_asked_for():
    assert "has no labels" in seen(returning(MEANS, told=True), lambda n: MEANS.to_numpy()).hint
    assert seen(returning(MEANS, told=True), lambda n: {"Bath": 1, "Ayr": 3.5}).passed
    assert "another order" in seen(returning(MEANS, ordered=True), lambda n: MEANS[::-1]).hint
    assert "has 1 at 'Ayr'; expected 3.5" in seen(returning(MEANS), lambda n: MEANS.set_axis(["Bath", "Ayr"])).hint
    assert "has no column 'kind'" in seen(returning(FRAME), lambda n: FRAME[["price"]]).hint
    for form in (ROWS[::-1], ROWS.set_axis([2, 0, 1]), ROWS.set_axis([7, 8, 9]).iloc[:, ::-1], ROWS.to_dict("list")):
        assert seen(returning(ROWS, told=True), lambda n, form=form: form).passed


@pytest.mark.parametrize(
    ("told", "settings", "counts"),
    [
        ("The means, largest first.", {}, True),
        ("The means, sorted by name.", {}, True),
        ("The means, sorted by name.", {"ordered": False}, False),
        ("The means, in any order.", {}, False),
    ],
)
def test_order_counts_where_the_docstring_asks_for_one(told, settings, counts):
    exercise = returning(MEANS, **settings)
    exercise.reference.__doc__ = told
    assert seen(exercise, lambda n: MEANS).passed and seen(exercise, lambda n: MEANS[::-1]).passed != counts


def test_a_mistake_that_happens_to_give_a_table_is_known_by_its_numbers():
    exercise = returning(np.array([1.0, 2]))
    exercise.mistake("means", "A hint.")(lambda n: MEANS)
    assert seen(exercise, lambda n: MEANS.set_axis(["x", "y"])).misconception == "means"


def fitted(x, y):
    _, ax = plt.subplots()
    ax.scatter(x, y, label="data")
    ax.plot(x, 2 * x, label="fit")
    ax.set(xlabel="Size", ylabel="Price")
    ax.legend()
    return ax


def drawing(reference, **case):
    return Exercise(reference, visible=[Case(**case)], hidden=lambda rng: [Case(**case)])


def by_pyplot(x, y, xlabel="size ", ylabel="PRICE", names=("data", "fit"), style="o"):
    plt.plot(x[::-1], y[::-1], style, label=names[0])
    plt.plot([x.max(), x.min()], [2 * x.max(), 2 * x.min()], "r--", label=names[1])
    plt.axhline(0)
    plt.xlabel(xlabel)
    plt.ylabel(ylabel)
    plt.legend()
    plt.show()


def without_pyplot(x, y):
    ax = Figure().add_subplot(xlabel="Size", ylabel="Price")
    ax.plot(np.sort(x), 2 * np.sort(x))
    ax.scatter(x, y)
    ax.legend(["fit", "data"])
    return ax.figure, ax


def test_a_plot_goes_by_its_data_and_labels_and_leaves_other_figures_alone():
    exercise, own = drawing(fitted, x=[1, 4, 2], y=[3, 5, 9]), plt.figure()
    assert all(seen(exercise, f).passed for f in (by_pyplot, without_pyplot, lambda x, y: fitted(x, y).figure))
    hints = {
        "the x label is missing; expected 'Size'": lambda x, y: by_pyplot(x, y, xlabel=""),
        "the two axes have changed places": lambda x, y: by_pyplot(x, y, "Price", "Size"),
        "gives the name 'data' to other data": lambda x, y: by_pyplot(x, y, names=("fit", "data")),
        "has no points": lambda x, y: by_pyplot(x, y, style="-"),
        "you drew the points at [[1, 4], [2, 10], [4, 6]]": lambda x, y: fitted(x, y + 1),
        "more drawn on it": lambda x, y: fitted(x, y).plot(x, y),
        "nothing was drawn": lambda x, y: None,
    }
    assert [words for words, answer in hints.items() if words not in seen(exercise, answer).hint] == []
    assert plt.get_fignums() == [own.number] and not own.axes
    plt.close(own)


def test_bars_go_by_name_and_a_curve_by_its_order():
    def bars(ax, names, heights):
        ax.bar(names, heights)

    def curve(x):
        plt.plot(np.sort(x), np.sort(x) ** 2)

    exercise = drawing(bars, names=["a", "b", "c"], heights=[3, 1, 2])
    assert seen(exercise, lambda ax, names, heights: pd.Series(heights, names).sort_values().plot.bar(ax=ax)).passed
    assert not seen(exercise, lambda ax, names, heights: ax.bar(names, sorted(heights))).passed
    assert "wrong order" in seen(drawing(curve, x=[1, 4, 2]), lambda x: plt.plot(x, x**2)).hint


def test_a_histogram_and_a_number_beside_a_plot_are_compared():
    def spread(x):
        plt.hist(x, bins=2)
        return plt.gca(), x.std()

    exercise = drawing(spread, x=[1, 2, 9])
    assert seen(exercise, lambda x: (pd.Series(x).plot.hist(bins=2), x.std())).passed
    assert not seen(exercise, lambda x: (spread(x)[0], 1)).passed
    assert not seen(exercise, lambda x: (pd.Series(x).plot.hist(bins=3), x.std())).passed


class Total:
    def __init__(self, start=0):
        self.sums = [start]

    def add(self, x):
        self.sums.append(self.sums[-1] + x)

    def history(self):
        return self.sums


class Chained(Total):
    def add(self, value):
        super().add(value)
        return self


class Forgetful(Total):
    def add(self, x):
        self.sums.append(self.sums[0] + x)


def test_a_class_is_tried_by_its_calls():
    cases = {"visible": [Case(start=1, x=2)], "hidden": lambda rng: [Case(x=rng.random())]}
    twice = Exercise(Total, calls=["add(x)", "history()", "add(x)", "history()", "len(self.sums)"], **cases)
    assert marked(twice, Chained).passed and marked(Exercise(Total, **cases), Chained).passed
    assert "[1, 3, 3] as `history(), at step 4`; expected [1, 3, 5]" in seen(twice, Forgetful).hint
    assert not marked(Exercise(Chained, calls=["add(x)"], **cases), Total).passed
    with pytest.raises(UserError, match="no `x` for its `add`"):
        Exercise(Total, visible=[Case(y=2)], hidden=None).visible_check()


@pytest.mark.parametrize("key", [["Ayr", "Bath", "Ely"], [2021, 2022, 2023]])
def test_numbered_rows_go_by_the_column_that_names_them(key):
    table = pd.DataFrame({"key": key, "rent": [3.5, 1.0, 2.0]})
    resorted = table.sort_values("rent", ignore_index=True)
    assert seen(returning(table), lambda n: resorted).passed
    assert not seen(returning(table), lambda n: table.assign(rent=resorted.rent)).passed
    assert not seen(returning(table, ordered=True), lambda n: resorted).passed
    dummies = pd.get_dummies(table.key, dtype=int)
    assert not seen(returning(dummies), lambda n: dummies[::-1].reset_index(drop=True)).passed


def test_a_series_is_quoted_with_its_labels():
    assert "{'Ayr': 1, 'Bath': 2}" in marked(Value("x", MEANS), pd.Series({"Ayr": 1, "Bath": 2})).hint


def test_release_asks_about_an_order_that_is_not_checked():
    def ranked(s):
        return s.sort_values()

    def top(s):
        return s.nlargest(2)

    def costs(reference, **more):
        cases = [Case(s=pd.Series({"a": 2.0, "b": 1.0, "c": 3.0}))]
        exercise = Exercise(reference, visible=cases, hidden=lambda rng: cases, **more)
        return [flaw.costs_marks for flaw in flaws(exercise, exercise.visible_check(), [])]

    assert costs(ranked) == [True] and costs(top) == [False]
    assert costs(ranked, ordered=True) == costs(top, ordered=False) == []


def test_release_asks_about_a_value_that_seems_rounded():
    values = [Value("x", x) for x in (1.8427, 0.84, 0.25, 0.1, 3.0, 7, 1 / 3)] + [Value("x", 1.8427, rtol=1e-3)]
    assert [len(list(flaws(value, value.visible_check(), []))) for value in values] == [1, 1, 0, 0, 0, 0, 0, 0]


def test_a_case_that_cannot_be_sent_is_named():
    def year(day):
        return day.year

    exercise = Exercise(year, visible=[Case(day=pd.Timestamp("2024-01-01"))], hidden=lambda rng: [])
    with pytest.raises(UserError, match="Give dates as text"):
        exercise.visible_check()
