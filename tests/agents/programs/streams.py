"""Events in the shapes that the real programs print, cut down to the fields that we read."""

SESSION = "0b5e55ed-0000-4000-8000-000000000001"
MODEL = "claude-sonnet-4-5"
# For 1,000 tokens in and 100 out, at $3 and $15 a million.
REQUEST_COST = 0.0045


class Claude:
    model = MODEL
    opening = ({"type": "system", "subtype": "init", "session_id": SESSION},)

    @staticmethod
    def answer(text, number=0, model=MODEL):
        message = {"id": f"msg_{number}", "model": model, "usage": {"input_tokens": 1000}}
        pieces = (
            {"type": "message_start", "message": message},
            {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
            {"type": "message_delta", "usage": {"output_tokens": 100}},
        )
        return [{"type": "stream_event", "event": piece} for piece in pieces]

    @staticmethod
    def closing(**more):
        return [{"type": "result", "subtype": "success", "total_cost_usd": 9.0, **more}]

    @classmethod
    def failure(cls, message, status):
        return cls.closing(is_error=True, result=message, api_error_status=status)


class Codex:
    model = MODEL
    opening = ({"type": "thread.started", "thread_id": SESSION},)

    @staticmethod
    def answer(text, number=0):
        return [{"type": "item.completed", "item": {"type": "agent_message", "text": text}}]

    @staticmethod
    def closing(**usage):
        counts = {"input_tokens": 1000, "cached_input_tokens": 0, "output_tokens": 100}
        return [{"type": "turn.completed", "usage": counts | usage}]

    @staticmethod
    def failure(message, status):
        error = {"message": f"unexpected status {status}: {message}"}
        return [{"type": "turn.failed", "error": error}]


class OpenCode:
    model = f"anthropic/{MODEL}"
    opening = ({"type": "step_start", "sessionID": SESSION},)

    @staticmethod
    def answer(text, number=0, cost=0):
        part = {"reason": "tool-calls", "cost": cost, "tokens": {"input": 1000, "output": 100}}
        return [{"type": "text", "part": {"text": text}}, {"type": "step_finish", "part": part}]

    @staticmethod
    def closing():
        return [{"type": "step_finish", "part": {"reason": "stop"}}]

    @staticmethod
    def failure(message, status):
        error = {"name": "APIError", "data": {"message": message, "statusCode": status}}
        return [{"type": "error", "error": error}]


class Grok:
    model = MODEL
    opening = ({"type": "available_commands"},)

    @staticmethod
    def answer(text, number=0):
        usage = {"input_tokens": 1000, "output_tokens": 100}
        return [{"type": "text", "data": text}, {"type": "usage", "usage": usage}]

    @staticmethod
    def closing():
        return [{"type": "end", "stopReason": "end_turn"}]

    @staticmethod
    def failure(message, status):
        return [{"type": "error", "message": f"Error ({status}): {message}"}]


class Omp:
    model = f"anthropic/{MODEL}"
    opening = ({"type": "session", "id": SESSION},)

    @staticmethod
    def answer(text, number=0):
        usage = {"input": 1000, "output": 100, "cost": {"total": 0}}
        message = {"role": "assistant", "provider": "anthropic", "model": MODEL, "usage": usage}
        piece = {"type": "text_delta", "delta": text}
        return [
            {"type": "message_update", "assistantMessageEvent": piece},
            {"type": "message_end", "message": message},
        ]

    @staticmethod
    def closing():
        return [{"type": "agent_end"}]

    @classmethod
    def failure(cls, message, status):
        failed = {"stopReason": "error", "errorMessage": message, "errorStatus": status}
        return [{"type": "turn_end", "message": failed}, *cls.closing()]


STREAMS = {"claude": Claude, "codex": Codex, "opencode": OpenCode, "grok": Grok, "omp": Omp}


def whole(name, text="Mended."):
    stream = STREAMS[name]
    return [*stream.opening, *stream.answer(text), *stream.closing()]
