"""Moving files between a worktree and its index, by git's plumbing."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from stargrove.agents.git import links
from stargrove.agents.git.command import Git, listed
from stargrove.agents.git.merging import changes


def staged_tree(git: Git, paths: Collection[str]) -> str:
    """`git add` is not used, because it runs git inside any repository that it finds."""
    gone = {path for path in paths if not holds(git.folder, path)}
    if gone:
        git("update-index", "--force-remove", "-z", "--stdin", feed=listed(sorted(gone)))
    if present := sorted(set(paths) - gone):
        git("update-index", "--add", "--replace", "-z", "--stdin", feed=listed(present))
    return git("write-tree")


def tree_staged_aside(git: Git, paths: Collection[str]) -> str:
    """The same tree, with the index left as it is."""
    assert git.git_dir is not None
    with tempfile.TemporaryDirectory(dir=git.git_dir) as aside:
        # With its date, which is how git knows that a file may have changed unseen.
        index = shutil.copy2(git.git_dir / "index", aside)
        return staged_tree(git.with_variables(GIT_INDEX_FILE=str(index)), paths)


def put_back(git: Git, paths: Sequence[str], source: str) -> None:
    """Makes these paths, in the folder and the index, what they are in the commit `source`."""
    if not paths:
        return
    for path in paths:
        if holds(git.folder, path):
            links.delete(git.folder / path)
            with contextlib.suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (git.folder / parent).rmdir()
    git("update-index", "--force-remove", "-z", "--stdin", feed=listed(paths))
    wanted = set(paths)
    # Against the index, what was just taken out of it shows as `source` has it.
    missing = changes(git, "diff-index", "--cached", "-R", source)
    if kept := [change for change in missing if change.path in wanted and int(change.mode)]:
        entries = (f"{change.mode} {change.blob}\t{change.path}" for change in kept)
        git("update-index", "--add", "--replace", "-z", "--index-info", feed=listed(entries))
        files = listed(change.path for change in kept)
        git("checkout-index", "--force", "--index", "-z", "--stdin", feed=files)


def holds(folder: Path, path: str) -> bool:
    """Whether a file or a link is there, and not beyond a link."""
    file = folder.resolve() / path
    is_direct = Path(os.path.realpath(file.parent)) == file.parent
    return is_direct and (file.is_symlink() or file.is_file())
