"""Sending a node's branch to the repository's remote, which only the user asks for."""

from stargrove.agents.git.command import GitError, refusal
from stargrove.agents.git.repository import Repository
from stargrove.errors import UserError

PUSH_SECONDS = 120
_WANTS_SIGN_IN = (b"could not read Username", b"could not read Password", b"Authentication failed")
_SSH_REFUSALS = (b"Permission denied (", b"Host key verification failed")


def push(repository: Repository, branch: str) -> str:
    """That branch alone, under its own name, and never by force. Returns the remote's name."""
    remote, ref = repository.remote, f"refs/heads/{branch}"
    if remote is None:
        raise UserError(
            "{folder} has no remote to push to. Add one named origin.", folder=repository.root
        )
    done = repository.git.attempt(
        *("push", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"),
        *("--", remote, f"{ref}:{ref}"),
        timeout=PUSH_SECONDS,
    )
    if not done.returncode:
        return remote
    if any(words in done.stderr for words in _WANTS_SIGN_IN + _SSH_REFUSALS):
        raise GitError(
            "Git is not signed in to {remote}. Push once with your usual git program, so that it "
            "remembers you, and try again.",
            remote=remote,
        )
    if b"! [rejected]" in done.stderr:
        raise GitError(
            "Nothing was pushed, because {remote} has other work on the branch {branch}.",
            remote=remote,
            branch=branch,
        )
    raise refusal(done)
