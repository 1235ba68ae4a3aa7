"""From one written answer to the next in Chromium: on the marking page, and in Formgrader."""

import contextlib
import re
import secrets
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.grading import ENVIRONMENT, Rows, seconds, simulated_class

_ASSIGNMENT, _ANSWERS, _PAGES = "01-predictions", 60, 10
_PAINTED = "queue.then(() => new Promise(painted => requestAnimationFrame(() => setTimeout(painted))))"


def next_answer(folder: Path) -> Rows:
    """Medians. Each is timed from the key or the click until the next answer is drawn and takes a mark."""
    yield "Students", "Opening the page", "Saving a mark", "Next answer", "Formgrader's next page", "Ratio"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for size in (300, 3000):
            root = simulated_class(folder / str(size), _ASSIGNMENT, size)
            seconds(["reglab", "grade"], root)
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            (opening, saving, going), theirs = _ours(page, root), _formgraders(page, root)
            times = (f"{1000 * each:.0f} ms" for each in (saving, going, theirs))
            yield str(size), f"{opening:.1f} s", *times, f"{theirs / going:.0f}×"


def _ours(page: Any, root: Path) -> tuple[float, float, float]:
    def pressing(key: str) -> float:
        start = time.perf_counter()
        page.keyboard.press(key)
        page.evaluate(_PAINTED)
        return time.perf_counter() - start

    start = time.perf_counter()
    with _served(["reglab", "mark", _ASSIGNMENT], root) as address:
        page.goto(address)
        page.evaluate(_PAINTED)
        opening = time.perf_counter() - start
        saving, going = zip(*((pressing("f"), pressing("Enter")) for _ in range(_ANSWERS)), strict=True)
    return opening, statistics.median(saving), statistics.median(going)


def _formgraders(page: Any, root: Path) -> float:
    token, times = secrets.token_hex(8), []
    with _served(
        ["jupyter", "server", "--allow-root", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"], root
    ) as address:
        base = "/".join(address.split("/")[:3]) + "/formgrader"
        page.goto(f"{base}/manage_students?token={token}")
        first = page.request.get(f"{base}/api/submitted_notebooks/{_ASSIGNMENT}/predictions", timeout=0).json()[0]
        page.goto(f"{base}/submissions/{first['id']}/?index=0")
        for _ in range(_PAGES):
            start = time.perf_counter()
            with page.expect_navigation():
                page.locator("li.next a").first.click()
            page.wait_for_function("document.querySelector('input.score').placeholder !== ''")
            times.append(time.perf_counter() - start)
    return statistics.median(times)


@contextlib.contextmanager
def _served(command: list[str], root: Path) -> Iterator[str]:
    with (root / "log").open("w") as log:
        server = subprocess.Popen([*command, "--no-browser"], cwd=root, env=ENVIRONMENT, stdout=log, stderr=log)
    try:
        while not (found := re.search(r"http://127\S+token\S+", (root / "log").read_text())):
            if server.poll() is not None:
                raise RuntimeError((root / "log").read_text())
            time.sleep(0.05)
        yield found[0]
    finally:
        server.terminate()
        server.wait()
