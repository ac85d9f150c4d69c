"""Length-prefixed MessagePack over a pair of pipes."""

import os
from typing import Any

import msgspec

MAX_FRAME = 64 * 2**20


class Closed(Exception):
    """The other end went away, or sent something that is no message."""


class Channel:
    """One end of a two-way link. It owns the descriptors `reading` and `writing`.

    expecting: the type of the messages that it receives.
    trusted: whether the other end is the grader's own, and may send more than `MAX_FRAME` bytes.
    """

    def __init__(self, reading: int, writing: int, expecting: Any, trusted: bool = False) -> None:
        self._trusted = trusted
        self._reader = os.fdopen(reading, "rb")
        self._writing = writing
        self._decoder = msgspec.msgpack.Decoder(expecting)

    def send(self, message: Any) -> None:
        """Write one message, or raise `Closed`."""
        body = msgspec.msgpack.encode(message)
        frame = memoryview(len(body).to_bytes(4) + body)
        try:
            while frame:
                frame = frame[os.write(self._writing, frame) :]
        except OSError as error:
            raise Closed from error

    def receive(self) -> Any:
        """Wait for the next message, or raise `Closed`."""
        size = int.from_bytes(self._reader.read(4))
        if size > MAX_FRAME and not self._trusted:
            raise Closed
        try:
            return self._decoder.decode(self._reader.read(size))
        except (msgspec.DecodeError, ValueError, OverflowError, RecursionError, TypeError) as error:
            raise Closed from error

    def hang_up(self) -> None:
        """Tell the other end to stop, while a reader here may still be waiting."""
        writing, self._writing = self._writing, -1
        if writing >= 0:
            os.close(writing)

    def close(self) -> None:
        """Close both descriptors."""
        self.hang_up()
        self._reader.close()


def silence(*descriptors: int) -> None:
    """Point these descriptors at the null device."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
