"""What the erase dialog says."""

from dataclasses import asdict

from stargrove import Erased, ErasurePreview, ErasureReport
from stargrove_desktop.language import explain, tr

MOST_BRANCHES = 4


def figures(erased: Erased) -> list[tuple[str, int]]:
    """Only the kinds of which any go."""
    names = {
        "sessions": tr("Sessions"),
        "messages": tr("Messages"),
        "attachments": tr("Attached files"),
        "documents": tr("Documents and other records"),
        "insights": tr("Insights"),
        "memories": tr("Memories"),
        "summaries": tr("Digests and summaries"),
        "receipts": tr("Receipts"),
        "agents": tr("Agents"),
    }
    return [(names[kind], count) for kind, count in asdict(erased).items() if count]


def out_of_reach() -> list[str]:
    return [
        tr("Exports, copies of backups, and files that you imported or linked"),
        tr("What a remote model's provider has kept"),
        tr("Remnants on the disk itself, in system backups or in a sync service's history"),
        tr("Other messages that repeat it, such as edits and later answers"),
        tr("Agents' branches and commits, and the transcripts that their own programs keep"),
    ]


def about_agents(preview: ErasurePreview) -> str:
    """Empty if it reaches none."""
    lines = []
    if preview.worktrees:
        lines.append(
            tr("The agents there are paused first, and lose whatever they have not committed.")
        )
    if preview.branches:
        shown = ", ".join(preview.branches[:MOST_BRANCHES])
        more = "…" * (len(preview.branches) > MOST_BRANCHES)
        lines.append(
            tr("Their commits stay in your repository, on {branches}.", branches=shown + more)
        )
    return " ".join(lines)


def outcome(report: ErasureReport) -> str:
    if report.problem is not None:
        later = tr("It can no longer be opened, but is not yet wiped from the disk.")
        return f"{later} {tr('Stargrove will keep trying.')}\n{explain(report.problem)}"
    lines = [
        tr("The text is gone from Stargrove's file, its search index and the model's cache."),
        tr("Older backups that were removed: {count}", count=report.backups_replaced),
    ]
    lines += [
        tr(
            "The backups in {folder} still hold it, and will be removed once that is connected.",
            folder=folder,
        )
        for folder in report.unreached
    ]
    return "\n".join(lines)
