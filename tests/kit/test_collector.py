"""The kit keeps the garbage collector off the libraries, and leaves it working on a student's own objects."""

import gc
import weakref

import pytest
from IPython.core.events import EventManager, available_events

from reglab import collector


class Knot:
    def __init__(self):
        self.end = self


class Shell:
    kernel = "any"

    def __init__(self):
        self.events = EventManager(self, available_events, print_on_error=False)

    def end_cell(self):
        self.events.trigger("post_run_cell", None)


@pytest.fixture
def shell(monkeypatch):
    shell, usual = Shell(), gc.get_threshold()
    monkeypatch.setattr(collector, "get_ipython", lambda: shell)
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    gc.set_threshold(700, 10, 10)
    yield shell
    gc.set_threshold(*usual)


def test_the_first_cells_objects_are_set_aside_and_later_ones_are_collected(shell):
    collector.set_libraries_aside()
    assert gc.get_threshold() == (100_000, 10, 10)
    library = Knot()
    shell.end_cell()
    assert gc.get_threshold() == (700, 10, 10)
    own = Knot()
    shell.end_cell()
    library, own = weakref.ref(library), weakref.ref(own)
    gc.collect()
    assert library() is not None and own() is None


def test_a_threshold_that_the_student_sets_stays(shell):
    collector.set_libraries_aside()
    gc.set_threshold(5_000)
    shell.end_cell()
    assert gc.get_threshold()[0] == 5_000


@pytest.mark.parametrize("place", ["a graded run", "a terminal"])
def test_outside_a_students_kernel_nothing_changes(shell, monkeypatch, place):
    if place == "a graded run":
        monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    else:
        monkeypatch.delattr(Shell, "kernel")
    collector.set_libraries_aside()
    assert gc.get_threshold() == (700, 10, 10) and not shell.events.callbacks["post_run_cell"]
