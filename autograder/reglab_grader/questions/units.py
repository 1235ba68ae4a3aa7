"""Make the lessons' words and numbers true of a swapped table.

The source speaks of the shipped tables, and so reads well as it stands. Each passage that rests on their units or
their scale is listed here with what it becomes. A passage that an instructor has reworded is theirs, and is left.
"""

import json
import re
from typing import Any

from reglab.files import FOLDER
from reglab.units import DOLLARS, FEET, ITEMS, SHIPPED, Measures, figures, larger_area
from reglab_grader.cells import marking
from reglab_grader.course import Course
from reglab_grader.errors import UserError

Passages = dict[str, str]


def in_course_units(course: Course, notebook: Any) -> Any:
    """Changes the notebook's prose and its ungraded code, if it uses a table that is swapped."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    notes = {name: _notes(course, name) for name in SHIPPED}
    if not any(notes[name] and re.search(rf"\b{name}\b", code) for name in SHIPPED):
        return notebook
    changes = passages(*(notes[name] or Measures.read(name, None) for name in SHIPPED))
    pattern = re.compile("|".join(map(re.escape, changes)))
    for cell in notebook.cells:
        if not (marking(cell).get("solution") or marking(cell).get("grade")):
            cell.source = pattern.sub(lambda found: changes[found[0]], cell.source)
    return notebook


def _notes(course: Course, name: str) -> Measures | None:
    path = course.root / FOLDER / f"{name}.json"
    try:
        return Measures.read(name, path) if path.is_file() and path.with_suffix(".csv").is_file() else None
    except (ValueError, AttributeError) as error:
        raise UserError(f"{FOLDER}/{path.name} is damaged ({error}). Run `reglab data add {name}` again.") from None


def passages(housing: Measures, advertising: Measures) -> Passages:
    return _of_housing(housing) | _of_both(housing, advertising) | _of_advertising(advertising)


def _of_housing(housing: Measures) -> Passages:
    area, money = housing.units["area"], housing.units["price"]
    areas, one, coins = _prose(area.many), _prose(area.one), _prose(money.many)
    price = housing.size("price")
    slope = price / housing.size("area")
    passages = {
        "A house of 2,500 square feet comes": f"A house of {figures(housing.for_sale)} {areas} comes",
        "## What is a square foot worth?": f"## What is a {one} worth?",
        "what one more square foot adds": f"what one more {one} adds",
        "reads off what a square foot and": f"reads off what a {one} and",
        "Prices are in thousands of dollars, so multiply the area weight by 1,000 for dollars a square foot.": (
            f"Prices are in thousands of {coins}, so multiply the area weight by 1,000 for {coins} a {one}."
        ),
        r"$e$ thousand dollars we charge $\sqrt{e^2 + 20^2}$": (
            rf"$e$ thousand {coins} we charge $\sqrt{{e^2 + {20 * price:.10g}^2}}$"
        ),
    }
    if money != DOLLARS:
        passages["bet on the last dollar,"] = "bet on the exact figure,"
        passages["say what each number means in dollars;"] = "say what each number means in money;"
    if (area, money) != (FEET, DOLLARS):
        passages |= {
            "Prices are again in thousands of dollars.": (
                "These five are American: their areas are in square feet, and their prices in thousands of dollars."
            ),
            "a sixth house joins the five from last time,": (
                "a sixth house joins the five American ones from last time, which are in square feet and dollars,"
            ),
            "Look at the five houses, too.": "Look at the five American houses, too.",
            "Here it is for the five houses, with": "Here it is for the five American houses, in square feet, with",
            "Now the full table, with both features.": f"Now the full table, in {areas}, with both features.",
        }
    if (slope, price) != (1, 1):
        # The same walk as on the shipped table, with both of its axes stretched.
        walk = (float(f"{number * slope:.2g}") for number in (20, 4 / housing.size("area"), 1e-4))
        passages["felt_slope, np.array([20.0]), 4, 1e-4,"] = "felt_slope, np.array([{}]), {:g}, {:g},".format(*walk)
    for worth, weight in ((150, "0.15"), (300, "0.30")):
        rounded = float(f"{worth * slope:.2g}")
        rule = json.dumps(f"{money.amount(figures(rounded))} a {area.one}", ensure_ascii=False)
        passages[f'"${worth} a square foot": (housing, "area", "price", [0, {weight}])'] = (
            f'{rule}: (housing, "area", "price", [0, {weight if rounded == worth else rounded / 1000}])'
        )
    if area != FEET:
        large, times = larger_area(area)
        is_, count = f"A {large} is" if large == "hectare" else f"Let a {large} be", figures(times)
        passages |= {
            "in square feet or in acres. An acre is 43,560 square feet, so the weight becomes 43,560 times": (
                f"in {areas} or in {large}s. {is_} {count} {areas}, so the weight becomes {count} times"
            ),
            "when you switch to acres?": f"when you switch to {large}s?",
            "In square feet the area's weight is a small number,": f"In {areas} the area's weight is a small number,",
            "In acres the same effect on price": f"In {large}s the same effect on price",
            "whose penalty is $43{,}560^2$, nearly two billion,": (
                f"whose penalty is ${count.replace(',', '{,}')}^2$, or {figures(times**2 / 1e6)} million,"
            ),
        }
    return passages


def _of_both(housing: Measures, advertising: Measures) -> Passages:
    sales, coins = advertising.units["sales"], _prose(housing.units["price"].many)
    sold = "units sold" if sales == ITEMS else f"{_prose(sales.many)} of sales" if sales.sign else _prose(sales.many)
    return {
        "The last has much the smallest RMSE, but that means nothing: it is in thousands of units sold, "
        "and the others are in thousands of dollars.": (
            f"The last one's RMSE cannot be ranked with the rest: it is in thousands of {sold}, "
            f"and the others are in thousands of {coins}."
        )
    }


def _of_advertising(advertising: Measures) -> Passages:
    money, sales = advertising.units["budgets"], advertising.units["sales"]
    coins, sold, size = _prose(money.many), _prose(sales.many), advertising.size("sales")
    base, slope = (f"{float(f'{number * size:.2g}'):g}" for number in (7, 0.05 / advertising.size("budgets")))
    passages = {
        '"Sales = 7 + 0.05 × TV": (advertising, "TV", "sales", [7, 0.05])': (
            f'"Sales = {base} + {slope} × TV": (advertising, "TV", "sales", [{base}, {slope}])'
        )
    }
    if (money, sales) != (DOLLARS, ITEMS):
        spent = f"for a {money.one} spent" if money.sign else "for each one spent"
        passages[
            "Budgets are in thousands of dollars and sales in thousands of units, "
            "so each advertising weight is in units sold for a dollar spent."
        ] = (
            f"Budgets are in thousands of {coins} and sales in thousands of {sold}, "
            f"so each advertising weight is the gain in sales, in {sold}, {spent}."
        )
    if money != DOLLARS:
        passages["insists that a dollar of television does"] = "insists that money spent on television does"
    if advertising.size("budgets") < 1:
        passages["so its numbers are huge and its weight is bound to look small."] = (
            "so its weight is in other units than theirs."
        )
    if size < 1:
        passages["RMSE {:6.1f}   MAE {:6.1f}   R² {:6.2f}"] = "RMSE {:8.3f}   MAE {:8.3f}   R² {:6.2f}"
    if size != 1:
        strengths = ", ".join(repr(float(f"{strength * size:.6g}")) for strength in (0, 0.25, 1, 4, 7))
        passages["for strength in (0.0, 0.25, 1.0, 4.0, 7.0):"] = f"for strength in ({strengths}):"
    return passages


def _prose(text: str) -> str:
    """MathJax reads a page after its entities are decoded, but looks for no pair of signs across a tag."""
    text = re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"&#{ord(found[0])};", text)
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", text)
