"""A provider's failures as sentences."""

import re

from stargrove.errors import ModelError
from stargrove.models.remote.services import Endpoint

LONGEST_REASON = 300


def unreachable(endpoint: Endpoint) -> ModelError:
    return ModelError(
        "{provider} could not be reached; check the connection and the provider's address.",
        provider=endpoint.title,
    )


def refused_tools(endpoint: Endpoint) -> ModelError:
    return ModelError(
        "{provider} refused the tools for this model; turn tools off for this session, "
        "or choose another model.",
        provider=endpoint.title,
    )


def is_about_tools(status: int, reason: str) -> bool:
    """OpenRouter says so with 404, and llama.cpp's server with 500."""
    mention = re.search(r"\btool|function.?(call|declaration)|工具", reason, re.IGNORECASE)
    return status in (400, 404, 422, 500, 501) and mention is not None


def refused(endpoint: Endpoint, status: int, reason: str = "") -> ModelError:
    provider = endpoint.title
    # Gemini answers a wrong key with 400.
    if status in (401, 403) or (status == 400 and "API key" in reason):
        return ModelError(
            "{provider} did not accept the key; enter a valid one under Providers.",
            provider=provider,
        )
    if status in (402, 429):
        return ModelError(
            "{provider} says that the rate limit or the credit is used up; wait a little, "
            "or check your account.",
            provider=provider,
        )
    if status == 404:
        return ModelError(
            "{provider} does not know that model or address; check both under Providers.",
            provider=provider,
        )
    if status >= 500:
        return ModelError(
            "{provider} has a fault on its side (HTTP {status}); try again later.",
            provider=provider,
            status=status,
        )
    if endpoint.key:
        reason = reason.replace(endpoint.key, "…")
    return ModelError(
        "{provider} refused the request ({reason}); check the model and its settings.",
        provider=provider,
        reason=" ".join(reason.split())[:LONGEST_REASON] or f"HTTP {status}",
    )
