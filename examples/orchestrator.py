"""An outside orchestrator: it reads digests, and tells each open question what others concluded.

It works on your own data folder, beside the open window: `orchestrator.py [SUBJECT]`.
"""

import re
import sys

from stargrove import Grove

SHARED_WORDS = 2


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}|[\u4e00-\u9fff]{2}", text.lower()))


def main(subject: str = "personal") -> None:
    with Grove() as grove:
        grove.digests.consolidate()
        digests = grove.digests.list(subject, status="active")
        for asking in digests:
            told = {
                source for each in grove.insights.list(asking.session_id) for source in each.sources
            }
            for other in digests:
                is_new = other is not asking and other.session_id not in told
                shared = words(f"{asking.open} {asking.concluded}") & words(other.concluded)
                if asking.open and is_new and len(shared) >= SHARED_WORDS:
                    note = f"{other.title} {other.concluded}"
                    grove.insights.put(asking.session_id, note, sources=[other.session_id])
                    print(f"{asking.title} <- {note}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
