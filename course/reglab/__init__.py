"""The Regression Lab student kit: data sets, checks, plots and explorers. It holds no solution."""

from reglab import datasets
from reglab.checking.visible import check, progress
from reglab.guard import your_code
from reglab.kernel import guard_picture_cells as _guard_picture_cells
from reglab.saved import check_saved
from reglab.version import __version__, require

__all__ = ["__version__", "check", "check_saved", "datasets", "progress", "require", "your_code"]

_guard_picture_cells()
