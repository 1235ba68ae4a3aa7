"""`reglab data add` with other column names and units, and with further tables. All the rows are simulated."""

import copy
import html
import json
import re
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from nbconvert.filters import markdown2html
from scipy.optimize import minimize_scalar

from classroom import FIRST, blank, graded, marked, put, reglab, run, submit
from course_material import ASSIGNMENTS, source_of
from reglab import datasets
from reglab.lessons import gradients, predictions, ridge
from reglab.units import Measures, unit_called
from reglab_grader.authoring.simulate import filled
from reglab_grader.course import Course
from reglab_grader.questions.stages import stages
from reglab_grader.questions.units import in_course_units, passages
from reglab_solutions.gradients import gradient_descent, numerical_gradient
from reglab_solutions.ridge import fit_ridge

NAMED = ["--column", "area=floor_m2", "--column", "bedrooms=n_beds", "--column", "price=Sold for"]
BRITISH = [*NAMED, "--unit", "area=square metres", "--unit", "price=£"]
RENTS = 'Rents\narea;"rent (£, monthly)";district;code\n41,5;800;Nord;007\n60;;Su\u0308d, alt;012\n75;1.250;=1+1;NA\n'


def flats(area=1.0, price=1.0):
    rng = np.random.default_rng(1)
    size = rng.lognormal(4.4, 0.3, 80).round()
    beds = (size / 30 + rng.normal(0, 0.6, 80)).round().clip(1)
    paid = (30_000 + 2600 * size + rng.normal(0, 35_000, 80)).round(-2)
    return pd.DataFrame({"post": "X1", "floor_m2": size * area, "n_beds": beds, "Sold for": paid * price})


def add(course, table, *options, name="housing", code=0):
    put(course / "my table.csv", table if isinstance(table, str) else table.to_csv(index=False))
    return reglab(course, "data", "add", name, "my table.csv", *options, code=code)


def text_of(course, assignment):
    notebook = in_course_units(Course(course), copy.deepcopy(source_of(assignment)))
    return "\n".join(cell.source for cell in notebook.cells)


@pytest.fixture
def here(course, monkeypatch):
    monkeypatch.chdir(course)
    return course


def test_the_error_for_other_column_names_is_the_command_to_type(here):
    command = re.search(r"(?m)^  reglab (.*)", add(here, flats(), "--unit", "price=£", code=2))[1]
    assert not (here / "reglab_files").exists()
    said = reglab(here, *shlex.split(command))
    assert "read as whole pounds" in said and f"It is used in {FIRST}." in said
    assert datasets.housing().to_numpy() == pytest.approx(flats(price=1e-3).iloc[:, 1:].to_numpy())


@pytest.mark.parametrize(
    ("unit", "factor", "stored", "shown"),
    [
        ("GBP", 1, 1e-3, "£1000"),
        ("pounds", 1e-3, 1e-3, "£1000"),
        ("whole euros", 0.01, 1e-5, "€1000"),
        ("£1000", 1, 1, "£1000"),
        ("£k", 1, 1, "£1000"),
        ("£'000", 1, 1, "£1000"),
        ("thousands of yen", 1, 1, "1000 yen"),
        ("kr", 1, 1e-3, "1000 kr"),
    ],
)
def test_whole_prices_and_thousands(here, unit, factor, stored, shown):
    add(here, flats(price=factor), *NAMED, "--unit", f"price={unit}")
    assert list(datasets.housing().price) == pytest.approx(list(flats(price=stored)["Sold for"]))
    assert datasets.about("housing").endswith(f"price ({shown}).")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("housing", [*NAMED, "--unit", "bedrooms=rooms"], "units for area and price"),
        ("housing", [*NAMED, "--unit", "price="], "NAME=UNIT"),
        ("housing", ["--column", "floor_m2=area"], "comes first"),
        ("housing", [*NAMED[:4], "--column", "price=floor_m2"], "a different column"),
        ("advertising", ["--unit", "TV=€", "--unit", "radio=£"], "one unit only"),
        ("rents", ["--unit", "rent=£"], "no column is called rent"),
        ("iris", [], "my_iris"),
        ("../rents", [], "cannot name a table"),
        ("nul", [], "cannot name a table"),
    ],
)
def test_a_bad_request_is_explained_and_stores_nothing(here, name, options, cause):
    assert cause in add(here, flats(), *options, name=name, code=2)
    assert not (here / "reglab_files").exists()


def test_each_passage_that_is_rewritten_is_in_a_lesson_once_or_twice():
    other = {quantity: unit_called("x") for quantity in ("area", "price", "budgets", "sales")}
    measures = Measures(other, dict.fromkeys(other, 0.1))
    shipped = "\n".join(cell.source for name in ASSIGNMENTS for cell in source_of(name).cells)
    assert [text for text in passages(measures, measures) if shipped.count(text) not in (1, 2)] == []


def test_units_reach_the_prose_and_the_axes(here):
    def recorded():
        return {path.name: path.read_bytes() for path in (here / "release" / FIRST).rglob("*.webp")}

    before = recorded()
    add(here, flats(), *BRITISH)
    reglab(here, "release")
    released = json.dumps(blank(FIRST, here), ensure_ascii=False)
    size = int(re.search(r"A house of (\d+) square metres", released)[1])
    assert flats().floor_m2.median() < size < flats().floor_m2.max() and re.search(r"£3,\d00 a square metre", released)
    assert "These five are American" in released and "$150" not in released
    assert recorded() == before  # they are of the lecture's houses
    assert "2,500 square feet" in Course(here).source(FIRST).read_text(encoding="utf-8")
    (ax,) = predictions.price_against_area(datasets.housing()).figure.axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Living area (m²)", "Price (£1000)")
    assert ax.lines[0].get_xdata()[0] == size
    assert "pounds for a square metre" in ridge.change_units(fit_ridge).frame().caption
    assert "acre" not in text_of(here, "08-ridge")


def test_a_picture_is_drawn_again_when_only_a_unit_changes(here):
    explorer = "from reglab.lessons import ridge as lesson\nlesson.change_units(fit_ridge)"
    answer = (
        "def fit_ridge(Z, y, a):\n    ### BEGIN SOLUTION\n    return np.linalg.lstsq(Z, y)[0]\n    ### END SOLUTION"
    )
    cells = [marked("import numpy as np", "setup", locked=True), marked(answer, "fit_ridge", solution=True)]
    cells.append(marked("assert fit_ridge(np.eye(1), [2], 0) == 2", "test", grade=True, locked=True, points=1))
    cells.append(marked(explorer, "shown") | {"metadata": {"tags": ["display-only", "explorer"]}})
    put(here / "source" / "hw" / "hw.ipynb", blank() | {"cells": cells})
    for unit in ("pounds", "euros"):
        add(here, flats(), *NAMED, "--unit", f"price={unit}")
        reglab(here, "release", "hw")
        assert f"{unit} for a square foot" in (here / "source/hw/.pictures/index.json").read_text(encoding="utf-8")


@pytest.mark.parametrize(("area", "price"), [(1, 1), (10.76, 3), (0.3, 150), (1, 0.1)])
def test_the_walk_in_the_fog_arrives_at_any_scale(here, area, price):
    table = flats(area, price)
    add(here, table, *BRITISH)
    text = text_of(here, "04-gradients")
    bend = float(re.search(r"sqrt\{e\^2 \+ ([\d.]+)\^2", text)[1])
    cost = gradients.gentle_cost(datasets.housing())
    names = {"np": np, "gradient_descent": gradient_descent, "felt_slope": lambda w: numerical_gradient(cost, w, 1e-5)}
    walk = np.ravel(eval(re.search(r"walk = (gradient_descent\(felt_slope.*)", text)[1], names))
    best = minimize_scalar(lambda w: np.hypot(w * table.floor_m2 - table["Sold for"], 1000 * bend).mean()).x
    assert walk[-1] == pytest.approx(best, rel=1e-4) and 8 < len(walk) < 200


def test_a_unit_stays_text(here):
    unit = r'$\x_*a*<b>"{}$'
    add(here, flats(), *NAMED, "--unit", f"area={unit}", "--unit", f"price={unit}")
    cells = stages(Course(here), FIRST).released.cells
    page = markdown2html(next(cell.source for cell in cells if "comes up for sale" in cell.source))
    assert f" {unit} comes" in html.unescape(re.sub(r"</?span>", "", page))
    assert "<b>" not in page and "<em>" not in page
    rules = next(cell.source for cell in cells if cell.source.startswith("rules = "))
    names = {"housing": datasets.housing(), "advertising": None}
    exec(rules.partition("with your_code")[0], names)
    assert list(names["rules"])[1].endswith(f"00 {unit} a unit of area")
    # As mathematics, \x would raise.
    assert predictions.price_against_area(datasets.housing()).png()
    assert ridge.change_units(fit_ridge).frame().problem is None


def test_a_table_with_no_notes_beside_it_and_notes_with_no_table(here):
    shipped = text_of(here, FIRST), datasets.about("housing")
    add(here, flats(), *BRITISH)
    stored, notes = (here / "reglab_files" / f"housing.{suffix}" for suffix in ("csv", "json"))
    kept = stored.read_bytes()
    stored.unlink()
    assert (text_of(here, FIRST), datasets.about("housing")) == shipped
    put(stored, kept)
    notes.unlink()
    assert text_of(here, FIRST) == shipped[0] and len(datasets.housing()) == 80
    assert datasets.about("housing").endswith("area (square feet), bedrooms, price ($1000).")


def test_advertising_in_whole_euros(here):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(100, 30_000, (40, 4)), columns=["TV", "radio", "press", "sales"])
    add(here, table, "--column", "newspaper=press", "--unit", "TV=€", "--unit", "sales=cars", name="advertising")
    assert datasets.advertising().to_numpy() == pytest.approx(table.to_numpy() / 1000)
    ax = predictions.sales_against_budgets(datasets.advertising()).figure.axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("TV budget (€1000)", "Sales (1000 cars)")
    assert "thousands of euros and sales in thousands of cars" in text_of(here, "02-least-squares")


def test_a_further_table_keeps_its_text_and_gaps(here):
    options = ["--column", "rent=rent (£, monthly)", "--unit", "area=m²", "--credit", "Simulated rents."]
    assert "rent: numbers, with 1 gap" in add(here, RENTS, *options, name="Rents")
    columns = {"area": [41.5, 60, 75], "rent": [800, np.nan, 1250], "district": ["Nord", "Süd, alt", "=1+1"]}
    pd.testing.assert_frame_equal(datasets.load("rents"), pd.DataFrame(columns | {"code": ["007", "012", np.nan]}))
    assert datasets.about("rents") == "Simulated rents.\nColumns: area (m²), rent, district, code."
    assert datasets.load("tiny").equals(datasets.tiny())
    for name in ("rent", "../housing", "about"):
        with pytest.raises(LookupError, match="There are: rents, houses"):
            datasets.load(name)


EXERCISE = """
import numpy as np
from reglab import datasets
from reglab_grader import Case, Exercise

AREAS = datasets.load("rents").area.to_numpy()


def above(x):
    "How far each is above the mean area."
    return x - datasets.load("rents").area.mean()


ABOVE = Exercise(above, visible=[Case(x=AREAS)], hidden=lambda rng: [Case(x=rng.uniform(size=4))])
"""


def test_students_the_grader_and_an_exercise_read_a_further_table_alike(here, tmp_path):
    add(here, RENTS, name="rents")
    put(here / "exercises" / "rent.py", EXERCISE)
    setup = "from reglab import check, datasets"
    test = "check('above')\n### BEGIN HIDDEN TESTS\nfrom reglab_grader import grade\ngrade('above', above)\n"
    cells = [marked(setup, "setup", locked=True), marked("", "above", solution=True)]
    cells.append(marked(test + "### END HIDDEN TESTS", "test_above", grade=True, locked=True, points=2))
    put(here / "source" / "hw" / "hw.ipynb", blank() | {"cells": cells})
    reglab(here, "sync", "hw")
    reglab(here, "bundle", "hw", "--standalone", "--out", tmp_path)
    (path,) = tmp_path.glob("*.ipynb")
    kit = "".join(json.loads(path.read_bytes())["cells"][0]["source"])
    script = put(tmp_path / "s.py", f"{kit}\n{setup}\nprint(datasets.load('rents').area.sum())")
    assert "176.5" in run(tmp_path, sys.executable, script)
    for student, mean in (("reads", "datasets.load('rents').area.mean()"), ("types", "176.5 / 3")):
        answer = {"above": f"def above(x):\n    return x - {mean}"}
        submit(here, student, filled(blank("hw", here), answer), "hw.ipynb", "hw")
    assert {student: record["score"] for student, record in graded(here).items()} == {"reads": 2, "types": 2}
    said = add(here, RENTS.replace("60;", "66;"), name="rents")
    assert "It is used in hw, rent.py." in said and "handed in for hw" in said
    reglab(here, "release", "hw")
    assert {student: record["score"] for student, record in graded(here).items()} == {"reads": 2, "types": 0}
