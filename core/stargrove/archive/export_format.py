"""The names and limits of the export format, which docs/export.md describes.

Every release must read every earlier version. Raise VERSION whenever an older release would lose
something of an export, and give each new field a default.
"""

from typing import Any

FORMAT, VERSION = "stargrove-export", 2
MANIFEST, RECORDS, ATTACHMENTS = "stargrove.json", "records", "Attachments"

# In the order in which they are written and read.
KINDS = (
    "subjects",
    "sessions",
    "titles",
    "prompts",
    "messages",
    "insights",
    "episodes",
    "digests",
    "summaries",
    "splits",
    "relations",
    "memories",
    "receipts",
    "profiles",
    "policies",
    "agents",
    "steps",
)
# The version that brought each kind that the first lacks.
SINCE = {"agents": 2, "steps": 2}

Record = dict[str, Any]


def kinds_in(version: int) -> list[str]:
    return [kind for kind in KINDS if SINCE.get(kind, 1) <= version]


def records_file(kind: str) -> str:
    return f"{RECORDS}/{kind}.jsonl"


def attachment_folder(sha256: str) -> str:
    """Archivers rewrite names that are not ASCII, so a file is found by its folder and its hash."""
    return f"{ATTACHMENTS}/{sha256[:16]}"
