"""Recall in ordinary conversation, and the heuristic compiler's precision."""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from stargrove import Citation, Grove

DATA = Path(__file__).parent / "data"
START, HOUR = 1_740_000_000, 3600


def read(name: str) -> list[Any]:
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()]


def bring_in(grove: Grove, subject: str, conversations: list[list[str]]) -> None:
    """Each as a tree of its own, by way of a ChatGPT export."""
    records = []
    for number, texts in enumerate(conversations):
        mapping = {
            str(place): {
                "parent": str(place - 1),
                "message": {
                    "author": {"role": "assistant" if place % 2 else "user"},
                    "content": {"parts": [text]},
                },
            }
            for place, text in enumerate(texts)
        }
        records.append(
            {"id": str(number), "create_time": START + number * HOUR, "mapping": mapping}
        )
    export = grove.data_dir / "export.json"
    export.write_text(json.dumps(records))
    grove.imports.run(export, subject=subject)
    grove.memory.compile(subject)


def recalled(grove: Grove, session_id: str, request: str) -> tuple[Citation, ...]:
    """By a real turn, taken back afterwards so that it adds nothing to the haystack."""
    fork = grove.sessions.fork(session_id)
    answer = grove.chat.send(fork.id, request, max_tokens=1)
    grove.sessions.trash(fork.id)
    return grove.receipts.get(answer.receipt_id or "").sources


def measure_recall(grove: Grove, split: str) -> None:
    cases = read(f"recall-{split}")
    conversations = read("background") + [[case["said"]] for case in cases if "said" in case]
    random.Random(0).shuffle(conversations)
    bring_in(grove, split, conversations)
    session = grove.sessions.create(split)
    grove.memory.set_remembered(session.id, False)
    asked, got = Counter[str](), Counter[str]()
    lines = []
    for case in cases:
        sources = recalled(grove, session.id, case["asks"])
        group = case["language"] if "said" in case else "needs nothing"
        texts = [
            grove.episodes.get(source.episode_id).text for source in sources if source.episode_id
        ]
        asked[group] += 1
        got[group] += case["said"] in texts if "said" in case else bool(sources)
        lines += [len(sources)] if "said" in case else []
    needless = got.pop("needs nothing")
    parts = ", ".join(f"{group} {got[group]}/{asked[group]}" for group in got)
    print(
        f"Got their source: {got.total()}/{len(lines)} ({parts}), "
        f"in {sum(lines) / len(lines):.1f} lines"
    )
    print(f"Needed nothing and got something: {needless}/{asked['needs nothing']}")


def measure_compiler(grove: Grove, split: str) -> None:
    """A memory is true if it holds a labelled statement, or lies within one."""
    cases = read(f"facts-{split}")
    labels = {case["text"]: [label.strip(" .。,，!！") for label in case["true"]] for case in cases}
    bring_in(grove, f"facts-{split}", [[text] for text in labels])
    memories = grove.memories.list(f"facts-{split}")
    sources = [grove.episodes.get(memory.sources[0]).text for memory in memories]
    true = [
        source
        for memory, source in zip(memories, sources, strict=True)
        if any(
            label in memory.text or memory.text.strip(".。") in label for label in labels[source]
        )
    ]
    print(f"Memories that are true: {len(true)}/{len(memories)}")
    print(f"Messages with a fact that gave one: {len(set(true))}/{sum(map(bool, labels.values()))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    splits = [path.stem.removeprefix("recall-") for path in sorted(DATA.glob("recall-*.jsonl"))]
    parser.add_argument("--split", choices=splits, default="held-out")
    split = parser.parse_args().split
    with tempfile.TemporaryDirectory() as folder, Grove(folder) as grove:
        grove.index.pause()
        if (DATA / f"facts-{split}.jsonl").exists():
            measure_compiler(grove, split)
        measure_recall(grove, split)


if __name__ == "__main__":
    main()
