"""Following agents until none goes on by itself: as a live tree, or a line for each change."""

import sys
from collections.abc import Iterator, Sequence
from time import sleep, strftime
from typing import TYPE_CHECKING, TextIO

from stargrove import Grove, Node
from stargrove.interfaces.cli.agents import words
from stargrove.interfaces.cli.terminal import complain, harmless

if TYPE_CHECKING:
    from rich.table import Table

LOOK_SECONDS = 0.25
TITLES = ("Agent", "State", "Iteration", "Spent", "Time", "Latest")
GAP, NARROWEST = 2, 10
COLOURS = {
    "running": "cyan",
    "waiting": "blue",
    "awaiting_approval": "bold yellow",
    "paused": "yellow",
    "completed": "green",
    "needs_review": "green",
    "failed": "red",
    "stopped": "dim",
    "killed": "dim",
}


def follow(grove: Grove, top: Node | None, stream: TextIO | None) -> list[Node]:
    """Of `top` and all below it, or of every tree that is still open. Returns them as they end."""
    looks = _looks(grove, top)
    if stream is not None and stream.isatty():
        return _draw(grove, looks, stream)
    nodes: list[Node] = []
    said: dict[str, tuple[str, str]] = {}
    for nodes in looks:
        for node in nodes if stream else ():
            if said.get(node.id) != (now := (words.status(node), words.position(node))):
                said[node.id] = now
                print(harmless(_plain_line(node)), file=stream, flush=True)
    return nodes


def waited_for(grove: Grove, node: Node) -> Node:
    """Progress goes to standard error. Interrupting the wait leaves the agent at work."""
    try:
        follow(grove, node, sys.stderr)
    except KeyboardInterrupt:
        complain(f"The agent goes on; end it with `stargrove agent kill {node.name}`.")
        raise
    return grove.agents.get(node.id)


def goes_on(node: Node) -> bool:
    """One that awaits approval does, since that may come from the window or another terminal."""
    return node.is_live and node.state != "paused"


def _looks(grove: Grove, top: Node | None) -> Iterator[list[Node]]:
    shown = {top.id} if top else set()
    while True:
        nodes = []
        for node in grove.agents.list(top.subject if top else None):
            is_open = node.parent_id is None and node.outcome is None and not node.is_record
            if node.id in shown or node.parent_id in shown or (top is None and is_open):
                shown.add(node.id)
                nodes.append(node)
        yield nodes
        if not any(map(goes_on, nodes)):
            return
        sleep(LOOK_SECONDS)


def _plain_line(node: Node) -> str:
    more = words.next_step(node) if node.state == "awaiting_approval" else node.reason
    return "  ".join(filter(None, (strftime("%H:%M:%S"), words.line(node), *more.split("\n"))))


def _draw(grove: Grove, looks: Iterator[list[Node]], stream: TextIO) -> list[Node]:
    """The last picture stays. Only `watch` takes the whole screen, which a resize cannot smear."""
    from rich.console import Console
    from rich.live import Live

    console = Console(file=stream)
    nodes: list[Node] = []
    try:
        with Live(
            console=console,
            screen=stream is sys.stdout,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
        ) as live:
            for nodes in looks:
                fits = len(nodes) < console.height
                shown = [node for node in nodes if fits or node.is_live]
                live.update(_table(grove, shown, console.width), refresh=True)
    finally:
        if nodes:
            console.print(_table(grove, nodes, console.width))
    return nodes


def _table(grove: Grove, nodes: Sequence[Node], width: int) -> "Table":
    """Every cell is a Text, so that brackets in what an agent wrote are never markup.

    In a narrow terminal the latest words give way first, and then the names, so no figure is cut.
    """
    from rich.table import Table
    from rich.text import Text

    rows = [[Text(title, "dim") for title in TITLES]]
    for node, name in zip(nodes, _branches(nodes), strict=True):
        rows.append(
            [
                Text(name, "bold" if goes_on(node) else ""),
                Text(words.status(node), COLOURS.get(node.state, "magenta")),
                *map(Text, (words.position(node), words.spending(node), words.time_used(node))),
                Text(harmless(" ".join(_latest(grove, node).split())), "dim"),
            ]
        )
    names, *figures, _ = (max(cell.cell_len for cell in cells) for cells in zip(*rows, strict=True))
    room = width - sum(each + GAP for each in figures)
    widths = [min(names, max(room, NARROWEST)), *figures]
    if (latest := room - names - GAP) >= NARROWEST:
        widths.append(latest)
    table = Table.grid(padding=(0, GAP))
    for each in widths:
        table.add_column(max_width=each, no_wrap=True, overflow="ellipsis")
    for cells in rows:
        table.add_row(*cells[: len(widths)])
    return table


def _branches(nodes: Sequence[Node]) -> Iterator[str]:
    """Each name with the lines that lead to it. Parents come first."""
    last_child = {node.parent_id: node.id for node in nodes}
    under: dict[str | None, str] = {}
    for node in nodes:
        if node.parent_id not in under:
            under[node.id] = ""
            yield node.name
            continue
        is_last, above = last_child[node.parent_id] == node.id, under[node.parent_id]
        under[node.id] = above + ("   " if is_last else "│  ")
        yield above + ("└─ " if is_last else "├─ ") + node.assignment.name


def _latest(grove: Grove, node: Node) -> str:
    if node.state == "awaiting_approval":
        return f"stargrove agent approve {node.name}"
    if node.state != "running":
        return node.reason
    pieces = grove.agents.output(node.id, limit=1)
    return pieces[0].text.strip().rpartition("\n")[2][:300] if pieces else ""
