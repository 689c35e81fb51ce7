"""Small git repositories, worked on as their user would, with none of this machine's settings."""

import os
import subprocess
from pathlib import Path

FILES = {"README.md": "# Sums\n", "src/sums.py": "def add(a, b):\n    return a - b\n"}


class Checkout:
    """Any folder that git works in: the user's checkout, or a node's worktree."""

    def __init__(self, path):
        self.path = Path(path)

    def git(self, *arguments, check=True):
        environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        identity = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
        done = subprocess.run(
            ["git", *identity, "-c", "core.quotePath=false", *map(str, arguments)],
            cwd=self.path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        assert not (check and done.returncode), done.stderr + done.stdout
        return done.stdout.rstrip("\n")

    def write(self, files):
        """Text or bytes by path. None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)
        return self.tip()

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def show(self, revision, name):
        return self.git("show", f"{revision}:{name}") + "\n"

    def files(self, revision="HEAD"):
        return self.git("ls-tree", "-r", "-z", "--name-only", revision).split("\0")[:-1]

    def tip(self, revision="HEAD"):
        return self.git("rev-parse", revision)

    def status(self):
        return self.git("--no-optional-locks", "status", "--porcelain", "-uall").splitlines()

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()

    def worktrees(self):
        """The linked ones."""
        lines = self.git("worktree", "list", "--porcelain").splitlines()
        return [Path(line[9:]) for line in lines if line.startswith("worktree ")][1:]

    def state(self):
        """All that must stay as it is while a node works: HEAD, the index and every file."""
        kept = [path for path in self.path.rglob("*") if ".git" not in path.parts]
        kept += [self.path / ".git" / name for name in ("HEAD", "index", "config")]
        return self.tip(), {path: path.read_bytes() for path in kept if path.is_file()}

    def add_remote(self, path, name="origin"):
        """A bare repository in a folder, which has this one's branch."""
        self.git("init", "--bare", "-b", "main", path)
        self.git("remote", "add", name, path)
        self.git("push", name, "HEAD")
        return Checkout(path)


def make_repository(path, files=FILES):
    """A repository on `main` with one commit, or with none if `files` is None."""
    checkout = Checkout(path)
    checkout.path.mkdir(parents=True, exist_ok=True)
    checkout.git("init", "--template=", "-b", "main")
    if files is not None:
        checkout.commit(files, "Begin")
    return checkout
