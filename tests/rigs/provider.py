"""A model provider that says what a test tells it to, in five dialects."""

import itertools
import json
import select
import threading
import uuid
from dataclasses import dataclass, field
from string import ascii_lowercase

from tests.rigs.loopback import Loopback

STALL, CUT, END_QUIETLY = object(), object(), object()


@dataclass
class Thought:
    text: str
    signature: str = ""


@dataclass
class Call:
    """A piece of a reply. `arguments` that are text go as they are, so they may be malformed."""

    name: str
    arguments: dict | str = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:8]}")
    signature: str = ""
    namespace: str = ""

    @property
    def bits(self):
        text = self.arguments
        text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
        return [text[at : at + 7] for at in range(0, len(text), 7)]


@dataclass
class Reply:
    pieces: list = field(default_factory=lambda: ["Hello", " there."])
    finish: str = "stop"
    status: int = 200
    error: str = "Refused."
    headers: dict = field(default_factory=dict)

    @property
    def reason(self):
        has_calls = any(isinstance(piece, Call) for piece in self.pieces)
        return "tool_calls" if has_calls and self.finish == "stop" else self.finish


class Provider(Loopback):
    def __init__(self):
        super().__init__()
        self.replies = []
        self.key = None
        self.client_hung_up = threading.Event()

    def will_say(self, *pieces, **options):
        self.replies.append(Reply(list(pieces), **options))

    def will_call(self, name, /, **arguments):
        """For words first, or several calls at once, give `will_say` a `Call` for each."""
        self.will_say(Call(name, arguments))

    def will_refuse(self, status, **options):
        self.replies.append(Reply(status=status, **options))

    @property
    def chats(self):
        return [request for request in self.requests if request.command == "POST"]

    @property
    def last_prompt(self):
        return [(m["role"], m.get("content")) for m in self.chats[-1].body["messages"]]

    def respond(self, request):
        if self.key and self.key not in str(request.headers):
            return request.send_json({"error": {"message": "Incorrect API key provided"}}, 401)
        if request.command == "GET":
            return request.send_json(_listing(request.path))
        if request.path.endswith("/embeddings"):
            # How often each letter occurs: crude, but alike for like texts.
            counts = [
                [text.lower().count(c) + 0.1 for c in ascii_lowercase]
                for text in request.body["input"]
            ]
            data = [
                {"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(counts)
            ]
            usage = {"prompt_tokens": 1, "total_tokens": 1}
            return request.send_json({"object": "list", "model": "m", "data": data, "usage": usage})
        if request.path == "/api/show":
            return request.send_json({"template": "", "model_info": {}})
        reply = self.replies.pop(0) if self.replies else Reply()
        if reply.status != 200:
            return request.send_json(
                {"error": {"message": reply.error}}, reply.status, reply.headers
            )
        return self._stream(request, reply)

    def _stream(self, request, reply):
        opening, piece_event, closing = _dialect(request, reply)
        request.start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})

        def send(text):
            request.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

        if opening:
            send(opening)
        for piece in reply.pieces:
            if piece is CUT:
                return
            if piece is END_QUIETLY:
                break
            if piece is STALL:
                while not self.released.wait(0.01):
                    if select.select([request.connection], [], [], 0)[0]:
                        self.client_hung_up.set()
                        return
            else:
                send(piece_event(piece))
        else:
            send(closing())
        send("")


def _listing(path):
    if path == "/api/tags":
        return {"models": [{"name": "small"}, {"name": "large"}]}
    if "pageSize" in path:
        chat = {"supportedGenerationMethods": ["generateContent"]}
        models = [{"name": f"models/{name}", **chat} for name in ("small", "large")]
        return {"models": [*models, {"name": "models/other", "supportedGenerationMethods": []}]}
    return {"data": [{"id": "small"}, {"id": "large"}, {"id": "text-embedding-3"}]}


def _event(value):
    return f"data: {json.dumps(value)}\n\n"


def _dialect(request, reply):
    """What opens a stream, how a piece is sent, and what closes it. Usage is 100 in and 20 out."""
    if request.path.endswith("/messages"):
        return _anthropic(reply, request.body["model"])
    if request.path.endswith("/responses"):
        return _responses(reply)
    if "streamGenerateContent" in request.path:
        return _gemini(reply)
    return _ollama(reply) if request.path == "/api/chat" else _openai(reply)


def _anthropic(reply, model):
    blocks = []

    def typed(kind, **fields):
        return f"event: {kind}\n{_event({'type': kind, **fields})}"

    def stop():
        return typed("content_block_stop", index=len(blocks) - 1) if blocks else ""

    def start(kind, **fields):
        before = stop()
        blocks.append(kind)
        block = {"type": kind, **fields}
        return before + typed("content_block_start", index=len(blocks) - 1, content_block=block)

    def more(kind, **fields):
        return typed("content_block_delta", index=len(blocks) - 1, delta={"type": kind, **fields})

    def piece_event(piece):
        if isinstance(piece, Call):
            opening = start("tool_use", id=piece.id, name=piece.name, input={})
            return opening + "".join(more("input_json_delta", partial_json=f) for f in piece.bits)
        if isinstance(piece, Thought):
            opening = "" if blocks[-1:] == ["thinking"] else start("thinking", thinking="")
            events = opening + more("thinking_delta", thinking=piece.text)
            return events + (piece.signature and more("signature_delta", signature=piece.signature))
        opening = "" if blocks[-1:] == ["text"] else start("text", text="")
        return opening + more("text_delta", text=piece)

    def closing():
        reason = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
        delta = {"stop_reason": reason[reply.reason]}
        ending = typed("message_delta", delta=delta, usage={"output_tokens": 20})
        return stop() + ending + typed("message_stop")

    usage = {"input_tokens": 100, "output_tokens": 1}
    head = {"id": f"msg_{uuid.uuid4().hex[:8]}", "type": "message", "role": "assistant"}
    message = {**head, "model": model, "content": [], "usage": usage}
    return typed("message_start", message=message), piece_event, closing


def _gemini(reply):
    def candidate(part, **fields):
        return [{"content": {"role": "model", "parts": [part]}, "index": 0, **fields}]

    def piece_event(piece):
        if isinstance(piece, Call):
            part = {"functionCall": {"name": piece.name, "args": piece.arguments}}
            part |= {"thoughtSignature": piece.signature} if piece.signature else {}
        elif isinstance(piece, Thought):
            part = {"text": piece.text, "thought": True}
        else:
            part = {"text": piece}
        return _event({"candidates": candidate(part)})

    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    reason = {"stop": "STOP", "length": "MAX_TOKENS"}.get(reply.finish, reply.finish)
    last = {"candidates": candidate({"text": ""}, finishReason=reason), "usageMetadata": usage}
    return "", piece_event, lambda: _event(last)


def _ollama(reply):
    def line(said, **fields):
        message = {"role": "assistant", "content": "", **said}
        return json.dumps({"model": "m", "message": message, "done": False, **fields}) + "\n"

    def piece_event(piece):
        if isinstance(piece, Call):
            function = {"name": piece.name, "arguments": piece.arguments}
            return line({"tool_calls": [{"function": function}]})
        return line({"thinking": piece.text} if isinstance(piece, Thought) else {"content": piece})

    last = line({}, done=True, done_reason=reply.finish, prompt_eval_count=100, eval_count=20)
    return "", piece_event, lambda: last


def _responses(reply):
    """LiteLLM turns to this dialect when OpenAI's newer models get tools."""
    items = []

    def typed(kind, **fields):
        return _event({"type": f"response.{kind}", "sequence_number": 0, **fields})

    def whole(status, **fields):
        head = {"id": "r", "object": "response", "created_at": 1, "model": "m"}
        return {**head, "status": status, "output": items, **fields}

    def piece_event(piece):
        place = {"output_index": len(items), "item_id": f"item_{len(items)}"}
        if isinstance(piece, Call):
            item = {"type": "function_call", "call_id": piece.id, "name": piece.name}
            item |= {"namespace": piece.namespace} if piece.namespace else {}
            first, last = {"arguments": ""}, {"arguments": "".join(piece.bits)}
            bits = [typed("function_call_arguments.delta", delta=b, **place) for b in piece.bits]
        elif isinstance(piece, Thought):
            item, first = {"type": "reasoning", "summary": []}, {}
            last = {"encrypted_content": piece.signature}
            bits = [
                typed("reasoning_summary_text.delta", delta=piece.text, summary_index=0, **place)
            ]
        else:
            item, first = {"type": "message", "role": "assistant"}, {"content": []}
            last = {"content": [{"type": "output_text", "text": piece, "annotations": []}]}
            bits = [typed("output_text.delta", delta=piece, content_index=0, **place)]
        item["id"] = place["item_id"]
        items.append(item | last)
        added = typed("output_item.added", item=item | first, **place)
        return added + "".join(bits) + typed("output_item.done", item=items[-1], **place)

    def closing():
        usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
        return typed("completed", response=whole("completed", usage=usage))

    return typed("created", response=whole("in_progress")), piece_event, closing


def _openai(reply):
    indexes = itertools.count()

    def chunk(choices, **fields):
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return _event({**head, "choices": choices, **fields})

    def more(**delta):
        return chunk([{"index": 0, "delta": delta, "finish_reason": None}])

    def piece_event(piece):
        if isinstance(piece, Call):
            first = {"id": piece.id, "type": "function", "function": {"name": piece.name}}
            bits = [first, *({"function": {"arguments": bit}} for bit in piece.bits)]
            index = next(indexes)
            return "".join(more(tool_calls=[{"index": index, **bit}]) for bit in bits)
        if isinstance(piece, Thought):
            return more(reasoning_content=piece.text)
        return more(**piece) if isinstance(piece, dict) else more(content=piece)

    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    finish = chunk([{"index": 0, "delta": {}, "finish_reason": reply.reason}])
    return "", piece_event, lambda: finish + chunk([], usage=usage) + "data: [DONE]\n\n"
