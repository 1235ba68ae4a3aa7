"""The process beside a student's code. It runs cells and probes, and never learns what was expected."""

import contextlib
import os
import random
import sys
from typing import Any, NoReturn

import numpy as np

from reglab.checking.callees import reforming
from reglab.checking.spec import parse_check
from reglab.checking.trial import run_trial
from reglab.counting.rule import taking
from reglab.locating.place import locate
from reglab_grader.grading.sandbox.channel import Channel, Message
from reglab_grader.grading.sandbox.lending import Peer
from reglab_grader.grading.sandbox.shell import Output, Shell


def serve(shell: Shell, incoming: int, outgoing: int, scratch: str) -> NoReturn:
    """Answer the grader until it hangs up."""
    try:
        os.chdir(scratch)
        for name in ("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR"):
            os.environ[name] = scratch
        sys.modules["tempfile"].tempdir = scratch  # type: ignore[attr-defined]
        sys.path.append(scratch)
        # Code that draws without a seed of its own then scores the same every time.
        random.seed(0)
        np.random.seed(0)
        _Runner(shell, Channel(open(incoming, "rb"), open(outgoing, "wb"))).loop()  # noqa: SIM115
    finally:
        os._exit(1)


class _Runner:
    def __init__(self, shell: Shell, channel: Channel) -> None:
        self.shell, self.channel = shell, channel
        self.peer = Peer(channel, {}, lender=False)
        self.borrowed: dict[str, Any] = {}
        self.displaced: dict[str, Any] = {}
        self.modules = set(sys.modules)

    def loop(self) -> None:
        pid, getpid = os.getpid(), os.getpid
        self.channel.send({"op": "ready", "pid": pid})
        while True:
            message = self.channel.receive()
            if message["op"] in ("call", "attribute"):
                self.peer.answer(message)
                continue
            reply = getattr(self, message["op"])(message)
            if getpid() != pid:  # the student's code forked, and this is the copy
                return
            self.channel.send({"op": "done", **reply})

    def cell(self, message: Message) -> Message:
        reply = self.shell.run(message["source"], message["room"])
        self.shell.user_ns.update(self.borrowed)
        return reply

    def trial(self, message: Message) -> Message:
        try:
            candidate = eval(message["candidate"], self.shell.user_ns)
        except Exception:
            return {"responses": None}
        trial = run_trial(candidate, message["request"], Output(0))
        return vars(trial) | {"responses": list(map(vars, trial.responses))}

    def locate(self, message: Message) -> Message:
        with contextlib.suppress(Exception):
            candidate, check = eval(message["candidate"], self.shell.user_ns), parse_check(message["check"])
            if spot := locate(candidate, check, message["apart"].__contains__, message["seconds"]):
                return vars(spot)
        return {}

    def borrow(self, message: Message) -> Message:
        return self._displace({name: taking(words, self.peer.borrow(name)) for name, words in message["names"].items()})

    def reform(self, message: Message) -> Message:
        own = self.shell.user_ns
        return self._displace(
            {n: reforming(own[n], form, set(), n) for n, form in message["forms"].items() if n in own}
        )

    def _displace(self, values: dict[str, Any]) -> Message:
        self.borrowed = values
        self.displaced = {name: value for name, value in self.shell.user_ns.items() if name in self.borrowed}
        self.shell.user_ns.update(self.borrowed)
        return {}

    def give_back(self, _: Message) -> Message:
        for name in self.borrowed:
            self.shell.user_ns.pop(name, None)
        self.shell.user_ns.update(self.displaced)
        self.borrowed, self.displaced = {}, {}
        return {}

    def lend(self, message: Message) -> Message:
        self.peer = Peer(self.channel, {name: self.shell.user_ns[name] for name in message["names"]}, lender=True)
        return {}

    def imported(self, _: Message) -> Message:
        return {"modules": [name for name in sys.modules if name not in self.modules]}
