"""Which tools a session is offered, and running a model's call of one."""

import json
from collections.abc import Sequence
from typing import Any

from stargrove.dialogue import builtin_tools
from stargrove.dialogue.answerers import Answerer
from stargrove.dialogue.builtin_tools import BuiltinTools, Occasion
from stargrove.dialogue.extensions import Confirm, Tool
from stargrove.errors import Cancelled, StorageError, UserError
from stargrove.forest import growth
from stargrove.forest.records import Session, load_message, load_session, stored_names
from stargrove.forest.spaces import Space
from stargrove.memory.call_rows import Outcome, ToolUse, load_uses
from stargrove.models.exchange import ToolCall, ToolSpec
from stargrove.store.database import Transaction
from stargrove.store.preferences import require_one_of

LONGEST_COMPLAINT = 300


class Toolbox:
    def __init__(self, builtin: BuiltinTools, own: Sequence[Tool], confirm: Confirm | None) -> None:
        self._builtin, self._confirm = builtin, confirm
        self._own = {tool.name: tool for tool in own}
        self.names = [*builtin_tools.NAMES, *(tool.name for tool in own)]
        if len(set(self.names)) < len(self.names):
            raise UserError("Two tools have the same name; rename one.")

    def offered(
        self, transaction: Transaction, session: Session, answerer: Answerer
    ) -> tuple[ToolSpec, ...]:
        chosen = self.names * answerer.calls_tools if session.tools is None else session.tools
        if not chosen:
            return ()
        own = (ToolSpec(t.name, t.description, t.parameters) for t in self._own.values())
        return tuple(
            s for s in (*self._builtin.specs(transaction, session), *own) if s.name in chosen
        )

    def run(self, call: ToolCall, offered: Sequence[ToolSpec], occasion: Occasion) -> Outcome:
        """Whatever is wrong with a call goes back to the model, which may try again."""
        try:
            arguments = checked_arguments(call, offered)
        except ValueError as complaint:
            return Outcome(f"Error: {complaint}", "failed")
        tool = self._own.get(call.name)
        if (
            tool
            and tool.asks_first
            and not (self._confirm and self._confirm(occasion.session, call))
        ):
            return Outcome("The user did not allow this call. Do not repeat it.", "declined")
        # A program's tool may fail in any way; ours only with a sentence.
        expected = Exception if tool else UserError
        try:
            if tool is None:
                return self._builtin.run(call.name, arguments, occasion)
            return Outcome(as_text(tool.run(**arguments)))
        except (Cancelled, StorageError):
            raise
        except expected as error:
            return Outcome(as_text(f"Error: {str(error) or type(error).__name__}"), "failed")


class Tools:
    """`grove.tools`"""

    def __init__(self, space: Space, toolbox: Toolbox) -> None:
        self._space, self._toolbox = space, toolbox

    def names(self) -> list[str]:
        return list(self._toolbox.names)

    def choose(self, session_id: str, names: Sequence[str] | None) -> None:
        """Offer exactly these, whatever the model. None is all, if it is known to call tools."""
        stored = stored_names(names)
        for name in names or ():
            require_one_of(name, self._toolbox.names)
        with self._space.write() as transaction:
            growth.update_session(
                transaction, load_session(transaction, session_id).id, tools=stored
            )

    def calls(self, message_id: str) -> list[ToolUse]:
        with self._space.read() as transaction:
            return load_uses(transaction, load_message(transaction, message_id).id)


def checked_arguments(call: ToolCall, offered: Sequence[ToolSpec]) -> dict[str, Any]:
    """Raises ValueError with words for the model."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    spec = next((each for each in offered if each.name == call.name), None)
    if spec is None:
        names = ", ".join(each.name for each in offered) or "none"
        raise ValueError(f"there is no tool {call.name[:64]!r}. The tools are: {names}.")
    try:
        given = json.loads(call.arguments or "{}", strict=False)
        json.dumps(given, ensure_ascii=False).encode()  # refuses half of a surrogate pair
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        written = as_text(call.arguments[:LONGEST_COMPLAINT])
        raise ValueError(f"these arguments are not a JSON object: {written}\nWrite the call again.")
    given = {name: "" if isinstance(v, str) and v.isspace() else v for name, v in given.items()}
    # Models often send an empty value for an argument that they mean to leave out.
    required = spec.parameters.get("required", ())
    given = {name: v for name, v in given.items() if name in required or v not in (None, "")}
    # An empty registry, or a schema's $ref could be fetched from the web.
    validator = Draft202012Validator(dict(spec.parameters), registry=Registry())
    if fault := best_match(validator.iter_errors(given)):
        place = "".join(f"{step}: " for step in fault.absolute_path)
        raise ValueError(f"{place}{fault.message[-LONGEST_COMPLAINT:]}. Write the call again.")
    return given


def as_text(value: object) -> str:
    if not isinstance(value, str):
        value = "Done." if value is None else json.dumps(value, ensure_ascii=False, default=str)
    return value.encode(errors="replace").decode()
