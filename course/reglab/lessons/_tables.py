"""The words for `housing` and `advertising`, either of which a course may have swapped for a table in other units."""

from reglab import datasets
from reglab.units import Measures, Unit


def measures(name: str) -> Measures:
    return datasets._measures(name)


def housing_units() -> tuple[Unit, Unit]:
    units = measures("housing").units
    return units["area"], units["price"]


def advertising_units() -> tuple[Unit, Unit]:
    units = measures("advertising").units
    return units["budgets"], units["sales"]


def literal(text: str) -> str:
    """Matplotlib sets whatever is between two dollar signs as mathematics."""
    return text.replace("$", r"\$") if text.count("$") > 1 or r"\$" in text else text


def housing_axes(after_area: str = "") -> dict[str, str]:
    area, money = housing_units()
    return {
        "xlabel": literal(f"Living area ({area.short}){after_area}"),
        "ylabel": literal(f"Price ({money.thousands})"),
        "title": datasets.label("housing"),
    }
