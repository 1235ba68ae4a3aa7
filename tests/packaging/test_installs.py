"""The product as it is installed outside the checkout, and on Gradescope."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from venv import EnvBuilder

import psutil
import pytest
from playwright.sync_api import expect

from browser import jupyterlab
from classroom import FIRST, HALVED, RIGHT, ROOT, blank, put, reglab, run, solved, with_cell
from course_material import ASSIGNMENTS
from installed import lend, needs_of


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git would commit, as a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).is_file():
            put(folder / name, (ROOT / name).read_bytes())
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
        run(folder, "git", *command)
    return folder


def installed(package, venv):
    """Install the package alone into a new venv, and give the files that it brought."""
    EnvBuilder(symlinks=True).create(venv)
    run(venv.parent, sys.executable, "-m", "uv", "pip", "install", "--python", venv, "--no-deps", package)
    site = next(venv.glob("lib/*/site-packages"))
    files = [*site.glob("reglab*/**/*.*"), *site.glob("*.dist-info/entry_points.txt"), *site.glob("*/METADATA")]
    return {path.relative_to(site): path.read_bytes() for path in files if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    """A venv with the wheel in it, and the files that the wheel brought."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    put(repository / "source" / FIRST / ".ipynb_checkpoints" / "x.ipynb", "{}")
    run(repository, sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "checkpoints" in name]
    venv = tmp_path / "venv"
    files = installed(wheel, venv)
    # The dependencies are borrowed from this environment, to save installing them again; the checkout is not.
    put(next(venv.glob("lib/*/site-packages")) / "borrowed.pth", sysconfig.get_path("purelib"))
    return venv, files


@pytest.mark.linux
def test_a_wheel_and_git_install_the_same_and_the_demo_runs_from_a_venv_that_is_not_activated(
    repository, from_wheel, tmp_path
):
    venv, files = from_wheel
    assert files == installed(f"git+{repository.as_uri()}", tmp_path / "from-git")
    assert files[Path("reglab_exercises/docs/students.md")] == (ROOT / "docs" / "students.md").read_bytes()
    assert str(venv) in run(tmp_path, venv / "bin" / "python", "-c", "import reglab; print(reglab.__file__)")
    printed = run(tmp_path, venv / "bin" / "reglab", "demo", PATH=os.defpath)
    assert "reglab-demo/report.html" in printed and "reglab mark" in printed and "Warning" not in printed
    assert len(list((tmp_path / "reglab-demo" / "feedback").rglob("*.html"))) == 60
    assert "is not an empty folder" in run(tmp_path, venv / "bin" / "reglab", "demo", code=2)
    run(tmp_path, venv / "bin" / "reglab", "init", "all")
    assert sorted(os.listdir(tmp_path / "all" / "source")) == ASSIGNMENTS
    assert (tmp_path / "all" / "source" / FIRST / "reglab_files" / "checks" / "mse.json").is_file()
    assert (tmp_path / "all" / "source" / FIRST / ".pictures" / "index.json").is_file()
    assert (tmp_path / "all" / ".github" / "workflows" / "course.yml").is_file()
    peek = f"print('read', open({str(next(venv.rglob('reglab_solutions/predictions.py')))!r}).read()[:0], 'it')"
    put(tmp_path / "reglab-demo" / "submitted" / "peek" / FIRST / "a.ipynb", with_cell(blank(), peek))
    run(tmp_path / "reglab-demo", venv / "bin" / "reglab", "grade")
    assert "PermissionError" in next((tmp_path / "reglab-demo" / "autograded" / "peek").rglob("*.ipynb")).read_text()


@pytest.mark.linux
def test_learn_goes_from_the_wheel_to_a_passing_check_its_solution_and_the_progress(from_wheel, tmp_path):
    venv, shared = from_wheel[0], Path(sys.prefix, "share", "jupyter")
    before = {path for path in venv.rglob("*") if "__pycache__" not in path.parts}
    put(tmp_path / "other" / "kernels" / "python3" / "kernel.json", {"argv": ["false"], "display_name": "Another"})
    settings = {"JUPYTERLAB_DIR": str(shared / "lab"), "JUPYTER_PATH": f"{tmp_path / 'other'}{os.pathsep}{shared}"}
    with jupyterlab(
        [venv / "bin" / "reglab", "learn"], tmp_path, tmp_path / "home", PATH=os.defpath, **settings
    ) as lab:
        page = lab.page
        page.goto(lab.address)
        row = page.get_by_role("row").filter(has_text="Predictions and errors")
        expect(row).to_contain_text("0 of 6")
        row.get_by_role("link").click()
        page.wait_for_function("jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
        lab.cell("reglab.require").locator(".cm-content").click()
        lab.command("notebook:run-cell")
        lab.type_into(lab.cell("def add_intercept"), f"{RIGHT['add_intercept']}\nprint(reglab.__file__)")
        expect(lab.cell('check("add_intercept")')).to_contain_text("add_intercept: passed")
        expect(lab.cell("def add_intercept")).to_contain_text(str(venv))
        lab.command("docmanager:save")
        page.get_by_role("link", name="show the solution").first.click()
        expect(page.get_by_role("heading", name="A solution: add_intercept")).to_be_visible()
        for _ in range(90):
            page.locator("#jp-top-bar").get_by_text("My progress").click()
            page.wait_for_timeout(1000)
            if "1 of 6" in row.inner_text():
                break
        expect(row).to_contain_text("1 of 6 ●○○○○○ predict", timeout=1000)
    assert {path for path in venv.rglob("*") if "__pycache__" not in path.parts} == before


def test_help_loads_no_heavy_library():
    code = "import sys, reglab_grader.cli; print(*{'numpy', 'pandas', 'nbgrader', 'IPython'} & set(sys.modules))"
    assert run(ROOT, sys.executable, "-c", code).strip() == ""


def test_the_workflows_pass_actionlint(first_course):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on the PATH")
    workflows = [*ROOT.glob(".github/workflows/*.yml"), *first_course.glob(".github/workflows/*.yml")]
    assert len(workflows) == 2 and run(ROOT, "actionlint", *workflows) == ""


def peak_megabytes(command, **settings):
    """Run a command, and give the most memory that it and its descendants held together."""
    peak = 0
    with subprocess.Popen(command, **settings) as process:
        while process.poll() is None:
            try:
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                process.wait(0.02)
            except (psutil.Error, subprocess.TimeoutExpired):
                pass
    assert process.returncode == 0
    return peak / 2**20


@pytest.mark.linux
def test_the_gradescope_scripts_give_a_results_file_within_the_default_memory(course):
    reglab(course, "gradescope", "01", "--out", "autograder.zip")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        with zipfile.ZipFile(course / "autograder.zip") as archive:
            archive.extractall(root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        settings = lend(needs_of(next(root.glob("source/*.whl"))), root / "lent") | {"AUTOGRADER_ROOT": folder}
        run(root, "bash", "source/setup.sh", **settings)
        greedy = "keep = []\nwhile True: keep.append(np.ones(10**6))"
        put(root / "submission" / "hw (1).ipynb", with_cell(solved(mse=HALVED), greedy))
        command = ["bash", "source/run_autograder"]
        assert 100 < peak_megabytes(command, cwd=root, env=os.environ | settings) < 768
        results = json.loads((root / "results" / "results.json").read_bytes())
        assert results["score"] == 9 and "exactly half" in results["tests"][2]["output"]
        if os.geteuid() == 0:
            # Gradescope's kernel may have no Landlock, so the change of user has to protect the files by itself.
            peek = f"def mae(a, b):\n    open('{root}/source/course/.reglab/secret')\n    return abs(a - b).mean()"
            score = [root / "venv/bin/python", "-m", "reglab_grader", "score", put(root / "x.ipynb", solved(mae=peek))]
            assert "11 / 11" in run(root / "source" / "course", *score, "--no-isolation", **settings)
            assert "PermissionError" in run(
                root / "source" / "course", *score, "--no-isolation", "--run-as", "nobody", **settings
            )
