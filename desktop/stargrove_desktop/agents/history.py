"""A node's steps and its events as tables, the newest first."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from stargrove import Node, NodeEvent, NodeStep
from stargrove_desktop.agents import wording
from stargrove_desktop.agents.tree import plain_table
from stargrove_desktop.language import tr

MOST_ROWS = 300


def steps_table() -> QTreeWidget:
    headings = [tr("Step"), tr("Iteration"), tr("Result"), tr("Time"), tr("Cost")]
    return _sized(plain_table(tr("Steps"), headings), 76, 130, 60, 150)


def events_table() -> QTreeWidget:
    return _sized(plain_table(tr("Events"), [tr("Event"), tr("By"), tr("Time")]), 130, 180)


def show_steps(table: QTreeWidget, steps: Sequence[NodeStep]) -> None:
    endings = {
        None: tr("Working"),
        "done": tr("Done"),
        "passed": tr("Passed"),
        "failed": tr("Failed"),
        "stopped": tr("Stopped"),
        "paused": tr("Paused"),
        "killed": tr("Killed"),
        "timed_out": tr("Out of time"),
        "over_allowance": tr("Out of money"),
        "interrupted": tr("Cut off by a crash"),
    }
    has_runs = bool(steps) and steps[-1].run > 1
    rows = [
        (
            wording.step_name(step.name),
            f"{step.run}.{step.iteration}" if has_runs else str(step.iteration),
            endings.get(step.ending, step.ending or ""),
            wording.clock(((step.ended_at or datetime.now(UTC)) - step.started_at).total_seconds()),
            _cost(step),
        )
        for step in steps[-MOST_ROWS:]
    ]
    _show(table, rows, len(steps))


def show_events(table: QTreeWidget, events: Sequence[NodeEvent], nodes: Mapping[str, Node]) -> None:
    names = wording.standing_names() | {
        "pause": tr("Asked to pause"),
        "resume": tr("Asked to resume"),
        "finish": tr("Asked to finish"),
        "stop": tr("Asked to stop"),
        "kill": tr("Asked to end at once"),
        "started": tr("Started"),
        "run_again": tr("Started again"),
        "caps_changed": tr("Caps changed"),
        "approved": tr("Approved"),
        "told": tr("Sent a message"),
        "crashed": tr("Cut off by a crash"),
        "pushed": tr("Pushed"),
    }
    actors = {"user": tr("You"), "app": "Stargrove"}
    rows = [
        (
            names.get(event.name, event.name),
            nodes[event.actor].name if event.actor in nodes else actors.get(event.actor, ""),
            QLocale().toString(
                QDateTime.fromSecsSinceEpoch(int(event.at.timestamp())), "yyyy-MM-dd HH:mm:ss"
            ),
        )
        for event in events[-MOST_ROWS:]
    ]
    _show(table, rows, len(events))


def _cost(step: NodeStep) -> str:
    amount = wording.money(step.cost)
    if step.cost_basis == "assumed" and step.ended_at is not None:
        return tr("Unknown (≈{amount})", amount=amount)
    if step.cost_basis != "free" and step.ended_at is None and not step.cost:
        return tr("Not known yet")
    return tr("Free") if step.cost_basis == "free" else amount


def _sized(table: QTreeWidget, *widths: int) -> QTreeWidget:
    for place, width in enumerate(widths, 1):
        table.setColumnWidth(place, width)
    return table


def _show(table: QTreeWidget, rows: Sequence[tuple[str, ...]], count: int) -> None:
    """The rows that are there are written over, so that the keyboard and the view stay put."""
    shown = list(reversed(rows))
    if count > len(rows):
        blanks = [""] * (table.columnCount() - 1)
        shown.append((tr("and {count} more", count=count - len(rows)), *blanks))
    while table.topLevelItemCount() > len(shown):
        table.takeTopLevelItem(table.topLevelItemCount() - 1)
    for place, texts in enumerate(shown):
        item = table.topLevelItem(place) or QTreeWidgetItem(table)
        for column, text in enumerate(texts):
            item.setText(column, text)
