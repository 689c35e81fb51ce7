"""What a program sees of a node's work before it is merged."""

from dataclasses import dataclass
from typing import Literal

from stargrove.errors import UserError

# A review lists this many files, and holds this much of one file's patch and of all together.
MAX_FILES = 2_000
MAX_PATCH_BYTES = 200_000
MAX_DIFF_BYTES = 4_000_000

FileChange = Literal["added", "modified", "deleted", "renamed"]


@dataclass(frozen=True)
class FileDiff:
    """`patch` is the file's hunks, from the first `@@`. `cut` says that a size limit shortened it.

    `old_path` is set for a rename. `mode` is git's: `120000` is a symbolic link.
    """

    path: str
    change: FileChange
    old_path: str | None
    mode: str
    added: int
    removed: int
    binary: bool
    patch: str
    cut: bool


@dataclass(frozen=True)
class CheckResult:
    """The last run of the node's check. It is `outdated` if work was done or merged in since."""

    command: str
    passed: bool
    output: str
    outdated: bool


@dataclass(frozen=True)
class Review:
    """What merging `branch` into `target` would do. Making it changes neither.

    `revision` names the files as reviewed, work not yet committed included. `in_the_way` are the
    user's own uncommitted files that the merge would overwrite. `remote` is where a push would go.
    `refusal` is what a merge would raise now.
    """

    node_id: str
    branch: str
    target: str
    revision: str
    files: tuple[FileDiff, ...]
    files_left_out: int
    check: CheckResult | None
    conflicts: tuple[str, ...]
    out_of_scope: tuple[str, ...]
    in_the_way: tuple[str, ...]
    remote: str | None
    refusal: UserError | None

    @property
    def can_merge(self) -> bool:
        return self.refusal is None
