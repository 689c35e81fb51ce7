"""The wording of each step, which the user can edit."""

from importlib.resources import files
from pathlib import Path

from stargrove.agents.records import STEP_NAMES, StepName
from stargrove.errors import UserError
from stargrove.forest.episodes import require_storable
from stargrove.store.durable import write_whole
from stargrove.store.folders import make_private_folder, writing_to
from stargrove.store.preferences import require_one_of

MAX_PROMPT_LENGTH = 20_000


class StepPrompts:
    """An edited prompt is a file in `folder`, read anew for each step."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        shipped = files("stargrove_resources").joinpath("prompts/steps")
        self._defaults = {
            name: shipped.joinpath(f"{name}.txt").read_text("utf-8").strip() for name in STEP_NAMES
        }

    def all(self) -> dict[StepName, str]:
        return {name: self.get(name) for name in STEP_NAMES}

    def get(self, name: StepName) -> str:
        file = self._folder / f"{name}.txt"
        try:
            return file.read_text("utf-8-sig").strip() or self._defaults[name]
        except FileNotFoundError:
            return self._defaults[name]
        except (OSError, UnicodeError) as error:
            raise UserError(
                "{path} cannot be read as UTF-8 text; save it so, or reset that step's prompt.",
                path=file,
            ) from error

    def is_edited(self, name: StepName) -> bool:
        return self.get(name) != self._defaults[name]

    def set(self, name: StepName, text: str | None) -> None:
        """None, or no words, puts the default back."""
        require_one_of(name, STEP_NAMES)
        file, text = self._folder / f"{name}.txt", (text or "").strip()
        if len(text) > MAX_PROMPT_LENGTH:
            raise UserError(
                "A step's prompt can have up to {limit} characters; shorten it.",
                limit=MAX_PROMPT_LENGTH,
            )
        with writing_to(self._folder):
            if text in ("", self._defaults[name]):
                file.unlink(missing_ok=True)
            else:
                require_storable(text)
                make_private_folder(self._folder)
                write_whole(file, f"{text}\n".encode())
