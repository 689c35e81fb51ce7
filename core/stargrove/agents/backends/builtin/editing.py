"""Replacing a passage that a model has quoted, perhaps not quite as the file has it."""

import re
import textwrap

from stargrove.agents.backends.builtin.places import Refused
from stargrove.agents.backends.builtin.text_file import TextFile


def edited(file: TextFile, old: str, new: str, everywhere: bool) -> str:
    """The file's new text. The lines that are not replaced keep their bytes."""
    if not old.strip():
        raise Refused("old_text is empty. Quote the lines to replace, or use write_file.")
    exact = r"\r?\n".join(map(re.escape, re.split(r"\r?\n", old)))
    spans = [(*found.span(), new) for found in re.finditer(exact, file.text)]
    spans = spans or _but_for_spaces(file.text, old, new)
    if not spans:
        raise Refused("old_text is not in the file. Read the file, and copy the lines exactly.")
    if len(spans) > 1 and not everywhere:
        raise Refused(f"old_text is in the file {len(spans)} times. Quote more lines around it.")
    pieces, done = [], 0
    for start, end, replacement in spans:
        pieces += [file.text[done:start], file.with_own_endings(replacement)]
        done = end
    return "".join([*pieces, file.text[done:]])


def _but_for_spaces(text: str, old: str, new: str) -> list[tuple[int, int, str]]:
    """Whole lines that differ only in the space around them. `new` is indented as they are."""
    wanted = [re.escape(line.strip()) for line in old.strip().split("\n")]
    pattern = r"^([ \t]*+)" + r"[ \t]*+\r?\n[ \t]*+".join(wanted) + r"[ \t]*+(?=\r?$)"
    quoted = textwrap.dedent(old.strip("\r\n"))
    # Where the first line is not the least indented, the passage starts further out.
    deeper = len(quoted) - len(quoted.lstrip(" \t"))
    lines = textwrap.dedent(new.strip("\r\n"))
    return [
        (*found.span(), textwrap.indent(lines, found[1][deeper:]))
        for found in re.finditer(pattern, text, re.MULTILINE)
    ]
