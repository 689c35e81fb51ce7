"""One step's tools, served by MCP on a loopback port that closes with the step."""

import json
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

import uvicorn
from anyio import to_thread
from mcp import types
from mcp.server.lowlevel import Server
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from stargrove.agents.backends.programs.launch import SERVER_NAME
from stargrove.agents.backends.step import quoted_parts
from stargrove.dialogue.extensions import Tool
from stargrove.dialogue.toolbox import as_text, checked_arguments
from stargrove.errors import UserError
from stargrove.models.exchange import Part, ToolCall, ToolSpec


class Door:
    """`admit` is the gate. Only the holder of `token` gets in, and only inside the `with` block."""

    def __init__(self, tools: Sequence[Tool], admit: Callable[[Sequence[Part]], str]) -> None:
        self._tools, self._admit = {tool.name: tool for tool in tools}, admit
        self._specs = [ToolSpec(tool.name, tool.description, tool.parameters) for tool in tools]
        self.token = secrets.token_urlsafe(32)
        server: Server[Any] = Server(SERVER_NAME, on_list_tools=self._list, on_call_tool=self._call)
        self._app = server.streamable_http_app(json_response=True, stateless_http=True)
        config = uvicorn.Config(
            self._guard,
            interface="asgi3",
            ws="none",
            log_config=None,
            log_level="critical",
            access_log=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._one_at_a_time = threading.Lock()

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        threading.Thread(target=self._serve, args=(listener,), name="door", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        # The server takes a fifth of a second to leave, which the step need not wait for.
        with self._one_at_a_time:
            self._server.should_exit = True

    def _serve(self, listener: socket.socket) -> None:
        with listener:
            self._server.run([listener])

    async def _guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            given = Headers(scope=scope).get("authorization", "").encode()
            is_holder = secrets.compare_digest(given, f"Bearer {self.token}".encode())
            if self._server.should_exit or not is_holder:
                return await Response(status_code=403)(scope, receive, send)
            if scope["method"] != "POST":  # we have nothing to say unasked
                return await Response(status_code=405)(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _list(self, _context: object, _request: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=s.name, description=s.description, input_schema=dict(s.parameters))
            for s in self._specs
        ]
        return types.ListToolsResult(tools=tools)

    async def _call(
        self, _context: object, request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = ToolCall(request.name, json.dumps(request.arguments or {}))
        text, is_error = await to_thread.run_sync(self._answer, call)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    def _answer(self, call: ToolCall) -> tuple[str, bool]:
        try:
            arguments = checked_arguments(call, self._specs)
        except ValueError as complaint:
            return f"Error: {complaint}", True
        with self._one_at_a_time:
            if self._server.should_exit:
                return "Error: the step is over.", True
            try:
                return self._admit(_as_parts(self._tools[call.name].run(**arguments))), False
            except UserError as error:
                return f"Error: {error}", True


def _as_parts(result: object) -> Sequence[Part]:
    return quoted_parts(result) or [Part("user", as_text(result))]
