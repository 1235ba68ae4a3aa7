"""The marking page's requests, made without a browser."""

import contextlib

from classroom import FIRST, WRITTEN, cell, editing_source
from reglab_grader.course import Course
from reglab_grader.marking.server import Room, act


@contextlib.contextmanager
def desk_of(root, assignment=FIRST):
    with contextlib.closing(Room(Course(root))) as room:
        yield room.desk(assignment)


class Marker:
    def __init__(self, desk, name="first"):
        self.desk, self.name, self.view = desk, name, {"question": None}
        self.ask("show")

    def ask(self, do, **more):
        question = self.view["question"]
        here = {"place": [question["id"], self.pile["student"]], "most": question["most"]} if question else {}
        self.view = act(self.desk, {"do": do, "marker": self.name, "window": self.name} | here | more)
        return self.view

    @property
    def pile(self):
        return self.view["pile"]

    @property
    def students(self):
        return [student for student, *_ in self.pile["seen"]]

    def go(self, student, question=WRITTEN):
        self.ask("show", place=[question, student])
        return self

    def give(self, *numbers, points=None, comment=""):
        items = [self.view["question"]["items"][number - 1]["key"] for number in numbers] or None
        return self.ask("save", seen=self.pile["seen"], entry={"items": items, "points": points, "comment": comment})

    def change(self, number, text=None, points=None):
        item = number and self.view["question"]["items"][number - 1]
        was = item and [item["key"], item["text"], item["points"]]
        return self.ask("item", was=was, text=text or item["text"], points=points)


def edit_guide(root, *pairs, points=None):
    with editing_source(root) as notebook:
        written = cell(notebook, WRITTEN)
        for old, new in pairs:
            assert old in written["source"]
            written["source"] = written["source"].replace(old, new)
        written["metadata"]["nbgrader"] |= {"points": points} if points else {}
