"""A planner that splits a goal into child sessions, and gathers what they conclude.

Run it as it is, with a model made of rules, or name a real one: `planner.py openai/gpt-5`.
"""

import json
import sys
import tempfile
from collections.abc import Iterator

from stargrove import Grove, ModelRequest, ModelSettings, ToolCall

GOAL = "Plan a launch. Give each part its own session: the venue, the budget, the invitations."


def rules(request: ModelRequest) -> Iterator[str | ToolCall]:
    """The least that a model of your own must do: read the messages, yield words and calls."""
    last = request.messages[-1]
    if last["role"] == "tool":
        yield "Each part has its own session."
    elif last["content"].endswith(GOAL):
        for part in GOAL.partition(": ")[2].rstrip(".").split(", "):
            child = {"title": part, "scope": f"Only {part}", "first_prompt": f"Settle {part}."}
            yield ToolCall("create_child_session", json.dumps(child))
    else:
        yield f"I recommend that we {last['content'].splitlines()[-1].lower()}"


def main(model: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder, Grove(folder, model=rules) as grove:
        grove.preferences.update(splitting="automatic", split_min_turns=1)
        root = grove.sessions.create(title="Launch", settings=ModelSettings(model))
        grove.tools.choose(root.id, ["create_child_session"])
        print(grove.chat.send(root.id, GOAL).text)
        for child in grove.sessions.list():
            if child.parent_id == root.id:
                grove.tools.choose(child.id, [])
                grove.chat.send(child.id, child.draft)
                print(grove.branches.send_conclusion(child.id).text)


if __name__ == "__main__":
    main(*sys.argv[1:2])
