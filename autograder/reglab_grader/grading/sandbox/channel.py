"""Messages between the grader and a runner: one line of JSON each. Nothing is ever unpickled."""

import contextlib
import json
from typing import IO, Any

MAX_MESSAGE = 32 * 2**20
FLOOD_EXIT = 86  # a runner's exit code when its code prints without end
Message = dict[str, Any]


class ChannelError(Exception):
    """The other end has gone, or has sent something that is not a message."""


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: Message) -> None:
        try:
            self.outgoing.write(_encode(message).encode() + b"\n")
            self.outgoing.flush()
        except (OSError, ValueError) as error:
            raise ChannelError from error

    def receive(self) -> Message:
        try:
            message = _decode(self.incoming.readline(MAX_MESSAGE).decode())
        except (OSError, ValueError, RecursionError) as error:
            raise ChannelError from error
        if not isinstance(message, dict):
            raise ChannelError
        return message

    def close(self) -> None:
        for stream in (self.incoming, self.outgoing):
            with contextlib.suppress(OSError):
                stream.close()


_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().decode
