"""Made-up forests of any size, brought in by the real importer."""

import json
import random
import time
from pathlib import Path
from typing import Any

from stargrove import Grove

TOPICS = {
    "home": [
        "sourdough starter flour crumb baking yeast dough crust oven",
        "garden ferns shade compost seeds pruning soil hostas roses",
        "京都 旅行 寺庙 红叶 新干线 酒店 行程 温泉 签证",
    ],
    "work": [
        "borrow checker lifetime trait compiler cargo ownership macro async",
        "postgres index vacuum query replica schema migration locks backup",
        "hiring interview feedback salary onboarding roadmap budget review goals",
    ],
    "study": [
        "matrix eigenvalue proof vector basis kernel determinant tensor norm",
        "roman empire senate legion republic trade coinage aqueduct consul",
    ],
}
FORKS = (0, 0, 0, 0, 1, 1, 2, 3, 5, 9)


def grow(grove: Grove, stars: int) -> None:
    chance, path = random.Random(0), Path(grove.data_dir) / "conversations.json"
    for subject, topics in TOPICS.items():
        talks: list[dict[str, Any]] = []
        left = stars // len(TOPICS) + (stars % len(TOPICS) if subject == "home" else 0)
        while left:
            forks = min(chance.choice(FORKS), left - 1)
            talks.append(_talk(chance, f"{subject}{len(talks)}", chance.choice(topics), forks))
            left -= forks + 1
        if talks:
            path.write_text(json.dumps(talks), "utf-8")
            grove.imports.run(path, subject=subject)
            path.unlink()


def _talk(chance: random.Random, key: str, topic: str, forks: int) -> dict[str, Any]:
    """Each branch is a question and its answer, and forks where another question stands."""
    nodes: dict[str, Any] = {"root": {"parent": None, "message": None}}
    start, fork_points = time.time() - chance.expovariate(1 / 60) * 86400, list[str]()

    def words() -> str:
        return " ".join(chance.sample(topic.split(), chance.randint(2, 4))).capitalize()

    for _ in range(forks + 1):
        parent = chance.choice(fork_points) if fork_points else "root"
        for turn in range(chance.choice((2, 2, 2, 6)) if forks else 1):
            if turn:
                fork_points.append(parent)
            for role in ("user", "assistant"):
                content = {"content_type": "text", "parts": [words()]}
                message = {"author": {"role": role}, "create_time": start, "content": content}
                nodes[name := f"m{len(nodes)}"] = {"parent": parent, "message": message}
                parent = name
    return {"conversation_id": key, "title": words(), "create_time": start, "mapping": nodes}
