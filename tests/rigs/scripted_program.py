"""Stands where a coding agent's program would, and prints what a test tells it to.

This file is also the program, so it imports nothing of ours.
"""

import json
import os
import sys
import time
from pathlib import Path

STALL = {"do": "stall"}


def on_stderr(text):
    return {"do": "complain", "text": text}


def exit_with(code):
    return {"do": "exit", "code": code}


def appending(path, record):
    return {"do": "append", "path": str(path), "record": record}


def printing_variable(name, event):
    """The variable's value takes the place of `VALUE`."""
    return {"do": "print variable", "name": name, "event": event}


class ScriptedProgram:
    def __init__(self, folder, name):
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / name
        self.file.write_text(
            f"#!{sys.executable} -IS\n{Path(__file__).read_text('utf-8')}", "utf-8"
        )
        self.file.chmod(0o755)
        self.will()

    def will(self, *acts):
        """An act is one of those above, an event, or a line as it is."""
        self.file.with_suffix(".acts").write_text(json.dumps(acts))

    @property
    def was_started(self):
        return self.file.with_suffix(".seen").exists()

    @property
    def seen(self):
        """Its last start: `arguments`, `environment`, `stdin`, `pid`, and the `files` named."""
        return json.loads(self.file.with_suffix(".seen").read_text())

    def forget(self):
        self.file.with_suffix(".seen").unlink(missing_ok=True)


def _main():
    own, arguments = Path(sys.argv[0]), sys.argv[1:]
    options = (each.partition("=") for each in arguments if "=/" in each[:20])
    seen = {
        "arguments": arguments,
        "environment": dict(os.environ),
        "stdin": sys.stdin.buffer.read().decode(),
        "pid": os.getpid(),
        "files": {
            name: Path(path).read_text("utf-8") for name, _, path in options if Path(path).is_file()
        },
    }
    own.with_suffix(".seen").write_text(json.dumps(seen))
    for act in json.loads(own.with_suffix(".acts").read_text()):
        match act:
            case {"do": "stall"}:
                time.sleep(100)
            case {"do": "complain"}:
                print(act["text"], file=sys.stderr, flush=True)
            case {"do": "exit"}:
                sys.exit(act["code"])
            case {"do": "append"}:
                Path(act["path"]).parent.mkdir(parents=True, exist_ok=True)
                with Path(act["path"]).open("a") as file:
                    print(json.dumps(act["record"]), file=file)
            case {"do": "print variable"}:
                print(
                    json.dumps(act["event"]).replace("VALUE", os.environ[act["name"]]), flush=True
                )
            case _:
                print(act if isinstance(act, str) else json.dumps(act), flush=True)


if __name__ == "__main__":
    _main()
