"""A program's own model that says what the test tells it to, and keeps what it was sent."""

import json

from stargrove import ToolCall


def call(name, /, **arguments):
    return ToolCall(name, json.dumps(arguments))


class Script:
    def __init__(self):
        self.requests, self._replies = [], []

    def will(self, *replies):
        """Each is words, a call, an exception to raise, a function, or a list of those."""
        self._replies += replies

    def __call__(self, request):
        self.requests.append(request)
        reply = self._replies.pop(0) if self._replies else "Very well."
        for piece in reply if isinstance(reply, list) else [reply]:
            if isinstance(piece, Exception):
                raise piece
            yield (piece() or "") if callable(piece) else piece

    @property
    def contents(self):
        return [message["content"] for message in self.requests[-1].messages]

    @property
    def sent(self):
        return "\n".join(self.contents)

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.requests[-1].tools]
