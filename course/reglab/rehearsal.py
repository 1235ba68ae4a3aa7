"""A saved notebook's checks, settled by the grader's rule in a process of their own."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

from reglab.checking.assess import Finding
from reglab.checking.timing import TOO_SLOW, time_limit
from reglab.counting.own_cell import around
from reglab.counting.rule import Rule
from reglab.counting.versions import Asked, Cell, Version

_SETUP_SECONDS = 120


class _StoppedError(Exception):
    """The process is gone. The message finishes a sentence about the code that it was running."""


class Rehearsal:
    """`findings` are by check. `troubles` tell of code that a failing answer needs, and that did not run."""

    def __init__(self, cells: Sequence[Cell], tests: Sequence[Asked]) -> None:
        self.cells, self.tests, self.limit = cells, tests, time_limit()
        self.rule = Rule(cells, tests)
        self.findings: dict[str, Finding] = {}
        self.troubles: list[str] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped: dict[str, str] = {}  # by source, so that nothing is waited for twice
        self._own_troubles: dict[str, list[str]] = {}  # of the cell of each value or choice
        try:
            for asked in tests:
                self._met: list[str] = []
                in_order, alone = partial(self._in_order, asked), partial(self._alone, asked)
                if asked.stated:
                    # The kit has no right answer to lend.
                    finding = self.rule.settle_stated(asked, in_order(), lambda _: Finding("undecided"))
                else:
                    finding = self.rule.settle(asked, in_order, alone, ran=False)
                self.findings[asked.name] = finding
                self.troubles += [] if finding.passed else self._met
                if finding.outcome == "not_attempted" and self._met:
                    self.findings[asked.name] = Finding("error")
        finally:
            self._end()

    def _alone(self, asked: Asked, version: Version) -> Finding:
        notebook = self.rule.notebook
        sources = [(index, self.cells[index].source) for index in notebook.setup(asked)]
        sources += [(place[0], notebook[place].source) for place in version.places]
        self._met += self._run(sources, version.lent)
        return self._check(asked)

    def _in_order(self, asked: Asked) -> Finding:
        finding = self._whole_notebook[asked.name]
        self._met += self._own_troubles.get(asked.name, []) if asked.stated else []
        return finding

    @cached_property
    def _whole_notebook(self) -> dict[str, Finding]:
        """Scratch code may spoil a library, so this run shares its process with no other."""
        self._end()
        findings, start = {}, time.monotonic()
        done: list[tuple[int, str]] = []
        for index, cell in enumerate(self.cells):
            for asked in (asked for asked in self.tests if asked.cell == index):
                self._run(done, after=len(done))
                findings[asked.name] = self._check(asked)
            if cell.role != "test" and self.rule.runs(index, (time.monotonic() - start) / self.limit):
                sources = around(cell.source, self.rule.states.get(index, ()))
                done += [(index, source) for source in sources]
                troubles = self._run(done, after=len(done) - len(sources))
                self._own_troubles |= dict.fromkeys(self.rule.states.get(index, ()), troubles)
        self._end()
        return findings

    def _run(self, sources: Sequence[tuple[int, str]], lent: Iterable[str] = (), after: int = 0) -> list[str]:
        """Bring the process to where these have run, the first `after` of them already, and say which failed."""
        if not after or self._process is None:
            after = 0
            self._ask("reset", {name: self.rule.notebook.parameters(name) for name in lent}, _SETUP_SECONDS)
        troubles = []
        for index, source in sources[after:]:
            try:
                seconds = _SETUP_SECONDS if self.cells[index].role == "setup" else self.limit
                trouble = self._stopped.get(source) or self._ask("run", source, seconds)
            except _StoppedError as error:
                self._stopped[source] = str(error)
                return self._run(sources, lent)
            start = self.cells[index].source.strip().partition("\n")[0][:40].replace("`", "'")
            troubles += [f"The cell that begins `{start}` {trouble.rstrip('.')}."] if trouble else []
        return troubles

    def _check(self, asked: Asked) -> Finding:
        try:
            return Finding(**self._ask("check", asked.name, self.limit))
        except _StoppedError as error:
            slow = "limit" in str(error)
            finding = Finding("timeout" if slow else "error", f"`{asked.name}` {error}.", TOO_SLOW * slow)
            self._met.append(finding.hint)
            return finding

    def _ask(self, operation: str, argument: Any, seconds: float) -> Any:
        if self._process is None:
            settings = os.environ | {"NBGRADER_EXECUTION": "validate", "MPLBACKEND": "Agg", "PYTHONUTF8": "1"}
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._process = subprocess.Popen([sys.executable, "-m", "reglab.rerun"], env=settings, **pipes)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=lambda: lines.put(replies.readline()), daemon=True).start()
        try:
            requests.write(json.dumps([operation, argument]).encode() + b"\n")
            requests.flush()
            return json.loads(lines.get(timeout=seconds))[0]
        except (queue.Empty, OSError, ValueError) as error:
            self._end()
            slow = f"was still running after the grader's limit of {seconds:g} seconds"
            raise _StoppedError(slow if isinstance(error, queue.Empty) else "stopped Python") from None

    def _end(self) -> None:
        if self._process and self._process.stdin:
            self._process.kill()
            self._process.wait()
            with contextlib.suppress(OSError):
                self._process.stdin.close()
        self._process = None
