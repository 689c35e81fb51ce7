"""The model behind a coding agent's program, which also asks for titles and token counts."""

from tests.rigs.provider import Provider, Reply


class CodingModel(Provider):
    """Only a request that offers tools takes the next reply."""

    @property
    def turns(self):
        return [request for request in self.chats if _is_turn(request)]

    def respond(self, request):
        request.path = request.path.partition("?")[0]
        if request.command == "HEAD":
            return request.start(200, {"Content-Length": 0})
        if request.path.endswith("/count_tokens"):
            return request.send_json({"input_tokens": 100})
        if request.command == "POST" and not _is_turn(request):
            return self._stream(request, Reply(["A title"]))
        return super().respond(request)


def _is_turn(request):
    # Codex gives its newer models their tools among the input.
    body = request.body or {}
    in_input = any("tools" in item for item in body.get("input") or ())
    return in_input or len(body.get("tools") or ()) > 1
