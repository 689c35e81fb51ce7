"""A small forest that shows a new user what the map is for."""

import time
import tomllib
from collections.abc import Iterator
from importlib.resources import files

from stargrove.sources.conversation import Conversation, Said

DAY = 86400


def example_conversations(language: str) -> Iterator[Conversation]:
    text = files("stargrove_resources").joinpath("example.toml").read_text("utf-8")
    for tree in tomllib.loads(text)["zh" if language.startswith("zh") else "en"]:
        started, messages = time.time() - tree["days_ago"] * DAY - 3600, list[Said]()
        for number, (follows, question, answer) in enumerate(tree["exchanges"], 1):
            at, parent = started + 60 * number, f"answer {follows}" if follows else None
            messages.append(Said(f"question {number}", parent, "user", question, at))
            messages.append(
                Said(
                    f"answer {number}",
                    f"question {number}",
                    "assistant",
                    answer,
                    at,
                    ending="complete",
                )
            )
        title = tree["title"]
        yield Conversation("example", title, title, messages, f"answer {tree['trunk']}", started)
