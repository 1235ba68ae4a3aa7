"""Calls between two runners, by which a student's code borrows a right answer to an earlier exercise.

The reference runs in a runner of its own, so its code never enters the student's. Arguments go over as plain
data, or as handles where they are functions or generators; only plain data comes back, and handles to the objects of
a lent class, of which the public attributes can be read.
"""

import builtins
import inspect
from collections.abc import Callable
from typing import Any

from reglab.checking.plain import decode, encode
from reglab.checking.trial import failure
from reglab_grader.grading.sandbox.channel import Channel, Message

# The only messages that the grader passes from one runner to the other.
RELAYED = ("call", "attribute", "return", "raise")


class Peer:
    """One end. `offered` is what the other end may call; the lender adds only a lent class's objects."""

    def __init__(self, channel: Channel, offered: dict[str, Any], lender: bool) -> None:
        self.channel, self.offered, self.lender = channel, offered, lender
        self._classes = [value for value in offered.values() if inspect.isclass(value)]

    def borrow(self, name: str) -> Callable[..., Any]:
        return lambda *arguments, **named: self.ask({"op": "call", "handle": name}, (arguments, named))

    def ask(self, message: Message, value: Any) -> Any:
        self.channel.send(message | {"value": self._encode(value)})
        while (reply := self.channel.receive())["op"] in ("call", "attribute"):
            self.answer(reply)
        if reply["op"] == "raise":
            kind = getattr(builtins, reply["error"], None)
            raise (kind if isinstance(kind, type) and issubclass(kind, Exception) else RuntimeError)(reply["message"])
        return self._decode(reply["value"])

    def answer(self, message: Message) -> None:
        try:
            target, value = self.offered[message["handle"]], self._decode(message["value"])
            if message["op"] == "attribute" and self.lender and (not self._is_lent(target) or value.startswith("_")):
                raise AttributeError(value)
            result = getattr(target, value) if message["op"] == "attribute" else target(*value[0], **value[1])
            reply = {"op": "return", "value": self._encode(result)}
        except Exception as error:
            response = failure(error)
            reply = {"op": "raise", "error": response.error, "message": response.message}
        self.channel.send(reply)

    def _encode(self, value: Any) -> Any:
        return encode(value, self._offer_if_lent if self.lender else self._offer)

    def _is_lent(self, value: Any) -> bool:
        return any(type(value) is lent for lent in self._classes)

    def _offer_if_lent(self, value: Any) -> Any:
        owner = value.__self__ if inspect.ismethod(value) else value
        return self._offer(value) if self._is_lent(owner) else encode(value)

    def _offer(self, value: Any) -> Message:
        handle = str(len(self.offered))
        self.offered[handle] = value
        return {"handle": handle}

    def _decode(self, data: Any) -> Any:
        return decode(data, lambda item: _Remote(self, item["handle"]))


class _Remote:
    def __init__(self, peer: Peer, handle: str) -> None:
        self._peer, self._handle = peer, handle

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._peer.borrow(self._handle)(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._peer.ask({"op": "attribute", "handle": self._handle}, name)
