"""Frames of the map while it pans and zooms, against stock graphics items."""

import argparse
import math
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView, QWidget

from benchmarks.skies import grow
from stargrove import Grove, Star
from stargrove_desktop.app import prepare
from stargrove_desktop.commands import Commands
from stargrove_desktop.sky.chart import Chart
from stargrove_desktop.sky.pane import SkyPane
from stargrove_desktop.theme import Theme, apply_theme, load_theme
from stargrove_desktop.work.workspace import Workspace

SIZE = 1280, 720
STARS, FRAMES, CLOSEST = 10_000, 240, 2.0
Shot = tuple[QPointF, float]


def flight(chart: Chart, farthest: float) -> list[Shot]:
    """Twice from the whole sky down to one star's card and back, circling all the way."""
    shots = []
    for frame in range(FRAMES):
        dive, share = divmod(2 * frame / FRAMES, 1)
        depth = 1 - abs(1 - 2 * share)
        zoom = farthest * (CLOSEST / farthest) ** depth
        goal = chart.places[len(chart.stars) * (1 + 2 * int(dive)) // 5]
        centre = goal + (chart.corners.mean(axis=0) - goal) * farthest / zoom
        sway = QPointF(math.cos(frame / 6), math.sin(frame / 6)) * 120 / zoom
        shots.append((QPointF(*centre) + sway, zoom))
    return shots


def stock_view(chart: Chart, theme: Theme) -> QGraphicsView:
    """An ellipse, a line and a text item for each star, with Qt's own index and culling."""
    view = QGraphicsView()
    scene = QGraphicsScene(view)
    for star, radius in zip(chart.stars, chart.radii.tolist(), strict=True):
        colour = QColor(theme.hue(star.tree_id))
        if parent := chart.star(star.parent_id):
            scene.addLine(parent.x, parent.y, star.x, star.y, QPen(colour, 0))
        box = star.x - radius, star.y - radius, 2 * radius, 2 * radius
        scene.addEllipse(*box, QPen(Qt.PenStyle.NoPen), colour)
        text = scene.addSimpleText(star.title)
        text.setBrush(QColor(theme.muted))
        text.setPos(star.x, star.y + radius)
    scene.setBackgroundBrush(QColor(theme.sky))
    view.setScene(scene)
    view.setSceneRect(scene.itemsBoundingRect().adjusted(-1e5, -1e5, 1e5, 1e5))
    view.setRenderHint(QPainter.RenderHint.Antialiasing)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return view


def tenfold(chart: Chart) -> list[Star]:
    """Copies side by side, since importing so many would take minutes."""
    width, height = np.ptp(chart.corners, axis=0).tolist()
    return [
        replace(
            star,
            id=f"{star.id}{copy}",
            tree_id=f"{star.tree_id}{copy}",
            parent_id=star.parent_id and f"{star.parent_id}{copy}",
            x=star.x + copy % 4 * width,
            y=star.y + copy // 4 * height,
        )
        for copy in range(10)
        for star in chart.stars
    ]


def fly(name: str, widget: QWidget, look: Callable[[Shot], None], shots: list[Shot]) -> float:
    """Prints the times of a frame, and returns the 95th percentile."""
    widget.resize(*SIZE)
    widget.show()
    QApplication.processEvents()
    times = []
    for shot in shots:
        start, cpu = time.perf_counter(), time.thread_time()
        look(shot)
        QApplication.processEvents()
        times.append((time.perf_counter() - start, time.thread_time() - cpu))
    widget.hide()
    (median, _), (p95, cpu), (worst, _) = np.percentile(times, (50, 95, 100), axis=0) * 1000
    print(f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms (CPU {cpu:.1f}), worst {worst:.0f} ms")
    return float(p95)


def measure(grove: Grove) -> None:
    theme, workspace = load_theme("dark"), Workspace(grove)
    apply_theme(theme)
    window = QWidget()
    pane = SkyPane(workspace, Commands(workspace, window), theme)
    view = pane.view
    pane.resize(*SIZE)
    pane.show()
    while len(view.chart.stars) < STARS:
        time.sleep(0.01)
        QApplication.processEvents()
    workspace.feed.close()
    stock, shots = stock_view(view.chart, theme), flight(view.chart, view.zoom)

    def look(shot: Shot) -> None:
        view.zoom_by(shot[1] / view.zoom)
        view.centre_on(shot[0])

    def look_at_stock(shot: Shot) -> None:
        stock.setTransform(QTransform.fromScale(shot[1], shot[1]))
        stock.centerOn(shot[0])

    ours = fly("10,000 stars", pane, look, shots)
    theirs = fly("10,000 stock items", stock, look_at_stock, shots)
    print(f"Ratio: {ours / theirs:.2f} (target 0.5)")
    view.chart.update(tenfold(view.chart), {star.tree_id for star in view.chart.stars})
    view.chart.connect([], [])
    view.fit_all()
    fly("100,000 stars", pane, look, flight(view.chart, view.zoom))
    workspace.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the forest is made only once")
    kept = parser.parse_args().keep
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(QApplication([]))
    with tempfile.TemporaryDirectory() as folder, Grove(kept or folder, models_dir=folder) as grove:
        if not grove.sky.stars(limit=1):
            grow(grove, STARS)
        measure(grove)


if __name__ == "__main__":
    main()
