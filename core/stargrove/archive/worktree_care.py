"""Worktrees, as the doctor and a move of the data folder meet them."""

from contextlib import closing, suppress
from pathlib import Path

from stargrove.errors import UserError
from stargrove.store.database import Database
from stargrove.store.folders import Folders


def relink_worktrees(folders: Folders) -> None:
    """Tell each repository where its worktrees now are. A node would too, at its next step."""
    if not folders.worktrees.exists():
        return
    from stargrove.agents.git import links
    from stargrove.agents.git.repository import Repository

    with closing(Database(folders.database)) as database:
        working = _working(database)
    for name, (repo, branch) in working.items():
        if (folders.worktrees / name).is_dir():
            with suppress(UserError):
                links.mend(Repository.find(repo), folders.worktrees / name, branch)


def check_worktrees(database: Database, folders: Folders) -> str | UserError:
    working = _working(database)
    for repo, branch in working.values():
        if not Path(repo, ".git").exists():
            return UserError(
                "The repository of {branch} is no longer at {folder}; move it back, or discard "
                "that agent.",
                branch=branch,
                folder=repo,
            )
    for folder in sorted(folders.worktrees.glob("*")):
        if folder.name.isalnum() and folder.name not in working:
            return UserError(
                "The worktree {folder} belongs to no agent; take what you need from it, and "
                "delete it.",
                folder=folder,
            )
    return f"{len(working)} agents have a branch, and no worktree is left over."


def _working(database: Database) -> dict[str, tuple[str, str]]:
    """Of every space: each one's repository and branch, by its folder's name."""
    with database.read() as transaction:
        rows = transaction.all(
            """SELECT worktree, repo, branch FROM agent_nodes
               WHERE worktree != '' AND outcome IS NULL"""
        )
    return {name: (repo, branch) for name, repo, branch in rows}
