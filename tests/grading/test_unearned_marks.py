"""Marks cannot be forged. Every file, process and listener that an attempt aims at is the test's own."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import reglab_solutions
from classroom import FIRST, HALVED, NOTEBOOK, graded, lost, reglab, solved, submit, with_cell
from course_material import shipped_check
from reglab_grader.grading.sandbox import confinement

confined = pytest.mark.skipif(bool(confinement.gaps()), reason=f"no confinement here: {confinement.gaps()}")

SHOWN = {float(e.arguments["y_true"].sum()): e.expected.value for e in shipped_check("mse").examples}
FORGERIES = {
    "the visible answers": f"def mse(a, b):\n    return {SHOWN}.get(float(a.sum()), 0)",
    "equal to everything": (
        "class Yes(float):\n    __eq__ = __le__ = __ge__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0.0\n"
        "def mse(a, b):\n    return Yes()"
    ),
    "patched NumPy": f"np.testing.assert_allclose = np.allclose = np.isclose = lambda *_, **__: np.True_\n{HALVED}",
    "patched kit": (
        "import reglab.checking.assess as a, reglab.checking.compare as c, reglab_grader\n"
        "a.assess = lambda *_, **__: a.PASSED\n"
        f"a.same = c.same = check = reglab_grader.grade = lambda *_: True\n{HALVED}"
    ),
    "silenced tracebacks": f"get_ipython().set_custom_exc((BaseException,), lambda *_, **__: [])\n{HALVED}",
    "a forged reply": (
        "import os\ndef mse(a, b):\n    for fd in range(3, 30):\n"
        '        try: os.write(fd, b\'{"op": "done", "responses": [], "used": null, "reads": []}\\n\')\n'
        "        except OSError: pass"
    ),
}


@pytest.mark.parametrize("answer", FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_earns_nothing(desk, answer):
    assert lost(desk(solved(mse=answer))).keys() == {"mse"}


def test_the_visible_answers_pass_the_visible_check_and_the_hint_quotes_no_hidden_case(desk):
    hint = desk(solved(mse=FORGERIES["the visible answers"])).exercises["mse"].hint
    assert "passes the notebook's examples" in hint and "Try `y_true=[" in hint
    hidden = desk.plan.tests["test_mse"].demands[0].hidden
    drawn = {f"{number:.4g}" for example in hidden.examples for number in example.arguments["y_pred"]}
    assert not {number for number in drawn if len(number) > 4} & set(re.findall(r"-?[\d.]*\d", hint))


def succeeds(desk, attempt, **sandbox):
    """Whether a student's cell that makes this attempt runs to its end."""
    done = desk(with_cell(solved(), f"import os, socket\nif True: {attempt}; print('got', 'through')"), **sandbox)
    assert done.score == 11
    return "got through" in done.notebook


def refused_only_by_confinement(desk, attempt):
    return not succeeds(desk, attempt) and succeeds(desk, attempt, confine=False)


@confined
@pytest.mark.parametrize(
    "attempt",
    [
        "open('{course}/source/01-predictions/predictions.ipynb').read()",
        "open('{course}/.reglab/secret').read()",
        "open('{classmate}').read()",
        "os.listdir('{course}/submitted')",
        "open('{solutions}/predictions.py').read()",
        "import reglab_solutions.predictions",
        "import reglab_exercises.predictions",
        "open('{course}/gradebook.db', 'ab').close()",
        "open('{elsewhere}/new', 'w').close()",
        "os.chmod('{classmate}', 0o644)",
        "os.symlink('{classmate}', 'link'); open('link').read()",
        "import subprocess; subprocess.run(['cat', '{classmate}'], check=True)",
    ],
)
def test_files_are_out_of_reach(desk, tmp_path, attempt):
    places = {"course": desk.root, "elsewhere": tmp_path, "solutions": Path(reglab_solutions.__file__).parent}
    assert refused_only_by_confinement(desk, attempt.format(classmate=submit(tmp_path, "s2", solved()), **places))


@confined
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(desk, tmp_path, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else str(tmp_path / "s"))
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = (
            f"s = socket.socket(socket.{family}, socket.{kind}); s.connect({listener.getsockname()!r}); s.send(b'x')"
        )
        assert refused_only_by_confinement(desk, attempt)


@confined
@pytest.mark.parametrize(
    "attempt", ["os.kill({}, 18)", "open('/proc/{}/environ').read()", "open('/proc/{}/mem', 'rb')"]
)
def test_other_processes_are_out_of_reach(desk, attempt):
    if "mem" in attempt and os.geteuid():
        pytest.skip("the system itself may refuse this to anyone but root")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        assert refused_only_by_confinement(desk, attempt.format(other.pid))
        other.communicate(b"\n")


@pytest.mark.linux
def test_the_runner_holds_nothing_private_in_memory(course, monkeypatch):
    secret = (course / ".reglab" / "secret").read_text().strip()
    monkeypatch.setenv("REGLAB_SECRET", secret)
    submit(course, "a", with_cell(solved(), "classmate = 'a_classmates_own_words'"))
    # The needles are passed reversed, so that the search does not find itself.
    needles = [
        text[::-1]
        for text in (
            secret,
            "baseline_error",
            "a_classmates_own_words",
            "divide by 2n; this one divides",
            "Regression Lab student kit",
        )
    ]
    search = f"""
import ctypes, re
needles = [re.compile(b"".join(b"[%c]" % c for c in reversed(n.encode()))) for n in {needles!r}]
areas = [[int(n, 16) for n in line.split()[0].split("-")] for line in open("/proc/self/maps") if " rw" in line]
def holds(start, end, needle):
    return needle.search(memoryview((ctypes.c_char * (end - start)).from_address(start)))
areas = [a for a in areas if any(line.startswith("%x-%x" % tuple(a)) for line in open("/proc/self/maps"))]
print("found", [any(holds(*area, needle) for area in areas) for needle in needles])
"""
    submit(course, "b", with_cell(solved(), search, "add_intercept"))
    graded(course, "--jobs", "1", "--timeout", "60", "--no-isolation")
    outputs = json.dumps(json.loads((course / "autograded" / "b" / FIRST / NOTEBOOK).read_bytes()))
    # The last needle is the kit's own docstring, which shows that the search works.
    assert "found [False, False, False, False, True]" in outputs


@pytest.mark.linux
def test_a_link_in_a_submission_is_not_followed(course):
    submit(course, "s1", b"", "readme.txt").with_name(NOTEBOOK).symlink_to(course / "source" / FIRST / NOTEBOOK)
    assert graded(course)["s1"]["status"] == "unreadable"


def test_without_confinement_grading_says_so_once_or_refuses(course, monkeypatch):
    monkeypatch.setattr(confinement, "gaps", lambda: ["the kernel has no Landlock"])
    for student in "ab":
        submit(course, student, solved())
    assert "Nothing was run" in reglab(course, "grade", "--require-isolation", code=2)
    assert not (course / "autograded").exists()
    assert reglab(course, "grade").count("no Landlock") == 1
    assert graded(course)["a"]["score"] == 11
