"""Reading server-sent events as a client does."""

import json
from contextlib import contextmanager

from tests.support.client import bearer


class Stream:
    def __init__(self, response):
        self.response = response
        self._chunks, self._buffer = response.iter_bytes(), b""

    def block(self):
        """The fields of the next block, with a comment under "". None once the stream has ended."""
        while b"\n\n" not in self._buffer:
            if (chunk := next(self._chunks, None)) is None:
                return None
            self._buffer += chunk
        block, _, self._buffer = self._buffer.partition(b"\n\n")
        return dict(line.split(": ", 1) for line in block.decode().split("\n"))

    def __iter__(self):
        while (block := self.block()) is not None:
            if "data" in block:
                action = json.loads(block["data"])
                assert block["id"] == str(action["number"])
                yield action

    def take(self, count):
        actions = [action for _, action in zip(range(count), self, strict=False)]
        assert len(actions) == count, "the stream ended early"
        return actions


@contextmanager
def following(member, last_event_id=None, **params):
    headers = bearer(member.token)
    if last_event_id is not None:
        headers["Last-Event-ID"] = str(last_event_id)
    # Shorter than the time between heartbeats, which would keep a failing test waiting for ever.
    options = {"headers": headers, "params": params, "timeout": 12}
    with member.server.http.stream("GET", f"{member.base}/stream", **options) as response:
        assert response.status_code == 200, response.read()
        yield Stream(response)
