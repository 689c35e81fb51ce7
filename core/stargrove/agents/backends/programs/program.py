"""What differs from one coding agent's program to the next."""

import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from stargrove.agents.backends.programs.launch import Invocation, Launch
from stargrove.agents.backends.programs.transcript import Transcript
from stargrove.errors import UserError
from stargrove.models.remote.services import load_services

_OTHER_KEYS = {
    "google": ("GEMINI_API_KEY", "GOOGLE_*"),
    "google-vertex": ("GOOGLE_*",),
    "amazon-bedrock": ("AWS_*",),
}


class Program(ABC):
    transcript: type[Transcript]
    # What it prints when it has no login.
    signed_out: re.Pattern[str]
    runs_any_command = False
    # For OpenRouter. One that cannot would take a proxy's key to the usual host.
    can_be_given_an_address = True

    @abstractmethod
    def invocation(self, launch: Launch) -> Invocation: ...

    def has_sandbox(self, path: str) -> bool:
        """On this system, with the programs on `path`."""
        return False

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        """Variables that it needs beyond those of its entry, as patterns."""
        return ()

    @abstractmethod
    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str] | None:
        """Arguments with which it tells, for free, whether it has a login."""

    def lacks_login(self, model: str, answer: str) -> bool:
        return bool(self.signed_out.search(answer))


def provider_keys(model: str) -> Sequence[str]:
    """For a program of many providers. With none named it chooses by the keys that it finds."""
    provider, _, name = model.partition("/")
    if not name:
        return [key for service in load_services().values() for key in service.key_variables]
    prefix = re.sub(r"\W", "_", provider.upper())
    return _OTHER_KEYS.get(provider, (f"{prefix}_API_KEY", f"{prefix}_BASE_URL"))


def own_folder(environment: Mapping[str, str], variable: str, name: str) -> Path:
    return Path(environment.get(variable) or Path.home() / name)


def users_settings(file: Path, parse: Callable[[str], Any] = tomllib.loads) -> dict[str, Any]:
    try:
        text = file.read_text("utf-8-sig")
        return dict(parse(text)) if text.strip() else {}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            "The settings in {path} cannot be read; correct the file, or delete it.", path=file
        ) from error


def table(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    found = settings.get(name)
    return found if isinstance(found, dict) else {}
