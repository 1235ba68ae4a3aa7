"""What a table is measured in, in the forms that an axis and a sentence need."""

import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Unit:
    """As in "20 square metres", "a square metre", "20 m²"; and for money, the sign that goes before a number."""

    many: str
    one: str
    short: str
    sign: str = ""

    def amount(self, number: str) -> str:
        return self.sign + number if self.sign else f"{number} {self.short}"

    @property
    def thousands(self) -> str:
        return self.amount("1000")


FEET, METRES = Unit("square feet", "square foot", "ft²"), Unit("square metres", "square metre", "m²")
DOLLARS, POUNDS, EUROS = (
    Unit(f"{name}s", name, sign, sign) for name, sign in (("dollar", "$"), ("pound", "£"), ("euro", "€"))
)
ITEMS = Unit("units", "unit", "units")
_SPELLINGS = {
    FEET: ("ft2", "ft^2", "sqft", "sq ft"),
    METRES: ("m2", "m^2", "sqm", "sq m"),
    Unit("square meters", "square meter", "m²"): (),
    DOLLARS: ("usd",),
    POUNDS: ("gbp",),
    EUROS: ("eur",),
    ITEMS: (),
}
# What the shipped tables are in. All but area are counted in thousands.
SHIPPED = {"housing": {"area": FEET, "price": DOLLARS}, "advertising": {"budgets": DOLLARS, "sales": ITEMS}}
FOR_SALE = 2500  # the area of the house with which the course opens


def unit_called(text: str) -> Unit:
    """A unit that we know by any of its names, or else the instructor's own words."""
    for unit, others in _SPELLINGS.items():
        if text.casefold() in (unit.many, unit.one, unit.short, *others):
            return unit
    return Unit(text, "unit of area", text)  # only an area is ever needed in the singular


@dataclass(frozen=True)
class Measures:
    """`sizes` compare a quantity's numbers with the shipped table's, roundly, so that the lessons' own can follow."""

    units: dict[str, Unit]
    sizes: dict[str, float] = field(default_factory=dict)
    for_sale: float = FOR_SALE

    def size(self, quantity: str) -> float:
        return self.sizes.get(quantity, 1)

    @classmethod
    def read(cls, name: str, path: Path | None) -> "Measures":
        """From the notes that are stored beside a swapped table. With none, it is measured as the shipped one is."""
        notes = json.loads(path.read_bytes()) if path else {}
        units = {quantity: unit_called(text) for quantity, text in notes.get("units", {}).items()}
        return cls(SHIPPED[name] | units, notes.get("sizes", {}), notes.get("for_sale", FOR_SALE))


def larger_area(area: Unit) -> tuple[str, int]:
    """A unit far too large for a house, for a table that is not in square feet, and how many of `area` make one."""
    return "hectare" if area.short == METRES.short else "block", 10_000


def figures(number: float) -> str:
    """A round number as a sentence has it."""
    return f"{float(f'{number:.6g}'):,.12g}"
