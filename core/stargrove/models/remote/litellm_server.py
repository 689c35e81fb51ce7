"""LiteLLM's side of its child process."""

import asyncio
import gc
import os
import re
import threading
from contextlib import aclosing, suppress
from typing import Any

from stargrove.children import Caller
from stargrove.errors import Cancelled, ModelError
from stargrove.models.exchange import Abilities, Delta, Ending, ModelSettings, Prompt, Usage
from stargrove.models.fitting import estimate_prompt, fit
from stargrove.models.reasoning import ReasoningSplitter
from stargrove.models.remote.failures import is_about_tools, refused, refused_tools, unreachable
from stargrove.models.remote.services import Endpoint
from stargrove.models.remote.tool_rounds import CallCollector, round_messages, tool_options
from stargrove.progress import Progress

# Otherwise importing LiteLLM fetches tables from the web and reads .env files.
os.environ.update(
    LITELLM_OFFLINE_MODE="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_MODE="PRODUCTION",
)

import litellm

RETRY_SECONDS = (1.0, 3.0)
LONGEST_RETRY_WAIT = 20.0
RETRIED_STATUSES = (429, 500, 502, 503, 504, 529)
USUAL_ANSWER_TOKENS = 4096
CARRY_ON = "Continue your answer from exactly where it stopped. Do not repeat any of it."


class LiteLLMServer:
    def __init__(self) -> None:
        litellm.suppress_debug_info = True
        litellm.disable_hf_tokenizer_download = True
        litellm.drop_params = True
        gc.freeze()  # or each full collection walks all of LiteLLM, while every stream waits
        # On an event loop, a request can be cancelled even while it waits for a first byte.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def answer(
        self,
        caller: Caller,
        endpoint: Endpoint,
        model: str,
        prompt: Prompt,
        settings: ModelSettings,
        patience: float,
    ) -> Ending:
        if caller.stop.is_set():
            raise Cancelled
        request = _Request(caller, endpoint, model, settings, patience)
        future = asyncio.run_coroutine_threadsafe(request.run(prompt), self._loop)
        # The event is this call's alone, so one wait serves for both its end and a stop.
        future.add_done_callback(lambda _: caller.stop.set())
        caller.stop.wait()
        if future.cancel():
            raise Cancelled
        return future.result()

    def abilities(self, _caller: Caller, model: str) -> Abilities:
        facts = _known_facts(model)
        calls_tools = bool(facts.get("supports_function_calling"))
        sees_images = bool(facts.get("supports_vision"))
        return Abilities(calls_tools, facts.get("max_input_tokens"), sees_images)

    def embed(
        self, _caller: Caller, endpoint: Endpoint, model: str, texts: list[str], patience: float
    ) -> list[list[float]]:
        # Chat and embeddings go by different names for these two.
        model = re.sub("^custom_openai/", "openai/", re.sub("^ollama_chat/", "ollama/", model))
        try:
            response = litellm.embedding(model, texts, timeout=patience, **_address(endpoint))
            return [list(map(float, row["embedding"])) for row in response.data]
        except Exception as error:
            status = _status(error)
            raise (refused(endpoint, status) if status else unreachable(endpoint)) from None


def _known_facts(model: str) -> dict[str, Any]:
    """From LiteLLM's own table. Its look-up functions would ask some servers instead."""
    provider, _, bare = model.partition("/")
    facts = litellm.model_cost.get(model) or litellm.model_cost.get(bare, {})
    applies = model in litellm.model_cost or facts.get("litellm_provider") == provider
    return dict(facts) if applies else {}


def _address(endpoint: Endpoint) -> dict[str, Any]:
    # Without a key of its own, LiteLLM would send OPENAI_API_KEY to any server.
    key = endpoint.key or (endpoint.service and "none")
    return {"api_base": endpoint.url, "api_key": key, "max_retries": 0}


def _messages(model: str, prompt: Prompt) -> list[dict[str, Any]]:
    messages = [*prompt.as_messages_with_images(), *round_messages(model, prompt)]
    if prompt.begun is None:
        return messages
    # Few providers will carry on from the middle of their own message.
    begun = {"role": "assistant", "content": prompt.begun.text}
    return [*messages, begun, {"role": "user", "content": CARRY_ON}]


class _Request:
    def __init__(
        self,
        caller: Caller,
        endpoint: Endpoint,
        model: str,
        settings: ModelSettings,
        patience: float,
    ) -> None:
        self._caller, self._endpoint, self._model = caller, endpoint, model
        self._settings, self._patience = settings, patience
        self._shown = False

    async def run(self, prompt: Prompt) -> Ending:
        continuing, prompt = prompt.begun is not None, self._prepared(prompt)
        self._caller.emit(Usage.of(prompt))
        waits = iter(RETRY_SECONDS)
        while True:
            try:
                return await self._stream(prompt, ReasoningSplitter(continuing=continuing))
            except Exception as error:
                wait = self._wait_before_retry(error, next(waits, None))
                if wait is None:
                    raise self._explain(error, bool(prompt.tools)) from None
            self._caller.emit(Progress("waiting"))
            await asyncio.sleep(wait)

    def _prepared(self, prompt: Prompt) -> Prompt:
        limit = self._settings.context_length or _known_facts(self._model).get("max_input_tokens")
        if limit is None:
            return prompt
        return fit(prompt, estimate_prompt, limit, self._settings.max_tokens or USUAL_ANSWER_TOKENS)

    async def _stream(self, prompt: Prompt, splitter: ReasoningSplitter) -> Ending:
        reason = usage = None
        is_announced = not prompt.tools
        messages, collector = _messages(self._model, prompt), CallCollector(self._model, prompt)
        async with asyncio.timeout(self._patience) as stall:
            stream = await litellm.acompletion(messages=messages, **self._options(prompt))
            async with aclosing(stream):
                async for chunk in stream:
                    stall.reschedule(asyncio.get_running_loop().time() + self._patience)
                    if not is_announced:  # a call shows nothing as it is written, yet it is billed
                        self._caller.emit(Delta())
                        is_announced = True
                    usage = getattr(chunk, "usage", None) or usage
                    for choice in chunk.choices[:1]:
                        thought = getattr(choice.delta, "reasoning_content", None) or ""
                        self._show(Delta("", thought) + splitter.feed(choice.delta.content or ""))
                        if prompt.tools:
                            collector.take(choice.model_dump())
                        reason = choice.finish_reason or reason
        self._show(splitter.finish())
        # LiteLLM reports "stop" for some streams that merely ended.
        if not (stream.received_finish_reason or stream.intermittent_finish_reason):
            raise ConnectionError
        if usage is not None:
            cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
            counts = usage.prompt_tokens, cached, usage.completion_tokens
            self._caller.emit(Usage.of(prompt, *counts, self._cost(usage)))
        if calls := collector.calls(cut_off=reason == "length"):
            self._caller.emit(calls)
        return "length" if reason == "length" else "complete"

    def _options(self, prompt: Prompt) -> dict[str, Any]:
        settings, endpoint = self._settings, self._endpoint
        options = {
            "model": self._model,
            "stream": True,
            "stream_options": {"include_usage": True},
            "timeout": self._patience + 1,
            **_address(endpoint),
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
            "reasoning_effort": {True: "medium", False: "none", None: None}[settings.thinking],
            **tool_options(self._model, prompt),
        }
        return {name: value for name, value in options.items() if value is not None}

    def _show(self, delta: Delta) -> None:
        if delta:
            self._shown = True
            self._caller.emit(delta)

    def _cost(self, usage: Any) -> float | None:
        if not _known_facts(self._model).get("input_cost_per_token"):
            stated = getattr(usage, "cost", None)
            return float(stated) if isinstance(stated, int | float) and stated > 0 else None
        return sum(litellm.cost_per_token(model=self._model, usage_object=usage))

    def _wait_before_retry(self, error: Exception, usual: float | None) -> float | None:
        """Never once text was shown, which a second try would repeat."""
        if self._shown or usual is None or _status(error) not in RETRIED_STATUSES:
            return None
        headers = getattr(error, "litellm_response_headers", None) or {}
        with suppress(KeyError, ValueError):
            usual = float(headers["retry-after"])
        return usual if usual <= LONGEST_RETRY_WAIT else None

    def _explain(self, error: Exception, has_tools: bool) -> ModelError:
        provider = self._endpoint.title
        if isinstance(error, TimeoutError | litellm.exceptions.Timeout):
            return ModelError(
                "{provider} sent nothing for {seconds} seconds; try again.",
                provider=provider,
                seconds=f"{self._patience:g}",
            )
        if self._shown or isinstance(error, ConnectionError):
            return ModelError(
                "The connection to {provider} broke off; continue the answer, or retry it.",
                provider=provider,
            )
        if isinstance(error, litellm.exceptions.ContextWindowExceededError):
            return ModelError(
                "The conversation is too long for this model; shorten the message, "
                "or lower this session's context length so that older messages are left out."
            )
        if self._endpoint.service is None and "LLM Provider NOT provided" in str(error):
            return ModelError(
                "There is no model {name}; give a local model's name, or PROVIDER/MODEL.",
                name=provider,
            )
        status = _status(error)
        if status is None:
            return unreachable(self._endpoint)
        reason = str(getattr(error, "message", ""))
        if has_tools and is_about_tools(status, reason):
            return refused_tools(self._endpoint)
        return refused(self._endpoint, status, reason)


def _status(error: BaseException) -> int | None:
    """None if no server answered. LiteLLM calls a failed connection a 500."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, OSError):
            return None
        cause = cause.__cause__ or cause.__context__
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None
