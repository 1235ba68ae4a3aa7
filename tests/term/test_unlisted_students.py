"""With no roster, a student whose id had to be altered is found again by the name that they came under."""

import json

import pytest

from classroom import FIRST, put, reglab, zipped


def collect(course, work, entry="{}/a.txt"):
    put(course / "work.zip", zipped({entry.format(name): text for name, text in work.items()}))
    reglab(course, "collect", "01", "work.zip")
    return {path.parents[1].name: path.read_text() for path in course.glob(f"submitted/*/{FIRST}/a.txt")}


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ("Ann", "ann", ("Ann", "ann-2")),
        ("Ann Lee", "ann lee", ("Ann Lee", "ann lee-2")),
        ("a*b", "a?b", ("a_b", "a_b-2")),
        ("nul", "nul_", ("nul_", "nul_-2")),
        ("x" * 60 + "1", "x" * 60 + "2", ("x" * 60, "x" * 60 + "-2")),
    ],
    ids=range(5),
)
def test_each_keeps_their_own_folder(course, first, second, ids):
    for work, texts in [
        ({first: "1", second: "2"}, "12"),
        ({second: "2", first: "1"}, "12"),
        ({second: "3"}, "13"),
        ({first: "4"}, "43"),
    ]:
        assert collect(course, work) == dict(zip(ids, texts, strict=True))


def test_so_do_blackboards_logins(course):
    entry = "HW_{}_attempt_2026-01-05-10-00-00_a.txt"
    collect(course, {"Ann": "1", "ann": "2"}, entry)
    assert collect(course, {"ann": "3"}, entry.replace("-05-", "-06-")) == {"Ann": "1", "ann-2": "3"}


def test_a_newcomer_takes_nobodys_place(course):
    collect(course, {"Ann": "0", "a*b": "5"})
    assert collect(course, {"ANN": "1"})["Ann"] == "1"
    collect(course, {"ann": "2", "Ann": "1"})
    found = collect(course, {"ann-2": "3", "aNN": "4", "a?b": "6"})
    assert found == {"Ann": "1", "ann-2": "2", "ann-2-2": "3", "aNN-3": "4", "a_b": "5", "a_b-2": "6"}


def test_a_class_list_that_comes_later_finds_them(course):
    collect(course, {"Ann": "1", "ann": "2", "nul": "3"})
    reglab(course, "roster", put(course / "r.csv", "username\nann\nnul\n"))
    assert collect(course, {"ann": "4", "nul": "5"}) == {"Ann": "1", "ann-2": "4", "nul_": "5"}


def test_a_roster_that_kept_only_the_ids(course):
    collect(course, {"Ann": "1", "ann": "2"})
    (path,) = course.rglob("roster.json")
    roster = json.loads(path.read_text())
    for person in roster["people"].values():
        del person["came_as"]
    put(path, json.dumps(roster))
    assert collect(course, {"ann": "3"}) == {"Ann": "1", "ann-2": "3"}
    assert collect(course, {"ann": "3", "Ann": "4"}) == {"Ann": "4", "ann-2": "3"}
