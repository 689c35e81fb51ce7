"""Thousands of stars at once, written straight into pixels."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from stargrove_desktop.sky.chart import Floats, Numbers
from stargrove_desktop.sky.frame import Frame, points_along
from stargrove_desktop.sky.sprites import OPACITIES
from stargrove_desktop.theme import Theme

LINE_OPACITY, HALO_OPACITY = 0.36, 0.4
MOST_LINE_PIXELS = 150_000


class Dust:
    def __init__(self, theme: Theme) -> None:
        sky, hues = _channels(theme.sky_glow), np.array([_channels(hue) for hue in theme.hues])

        def mixed(opacities: object) -> NDArray[np.uint32]:
            shares = np.reshape(np.array(opacities), (1, -1, 1))
            colours = (sky + (hues[:, None] - sky) * shares).round() @ (1 << 16, 1 << 8, 1)
            return np.array(colours + 0xFF000000, np.uint32)

        self._cores, self._lines = mixed(OPACITIES), mixed(LINE_OPACITY)[:, 0]
        self._halos = mixed(np.multiply(OPACITIES, HALO_OPACITY))

    def draw_frame(self, image: QImage, frame: Frame) -> None:
        density, chart = image.devicePixelRatio(), frame.chart
        starts, ends = frame.fork_starts * density, frame.fork_ends * density
        size = image.width(), image.height()
        length = np.abs(ends - starts).clip(max=max(size)).sum()
        xs, ys, counts = points_along(starts, ends, size, max(1, length / MOST_LINE_PIXELS))
        spots = ys.astype(np.intp) * size[0] + xs.astype(np.intp)
        _pixels(image)[spots] = self._lines[chart.hues[frame.forks]].repeat(counts)
        shown = frame.visible
        radius = min(max(frame.zoom * 70, 0.4), 1.5) * density
        points = frame.points.take(shown, 0) * density
        self.draw_points(image, points, chart.hues[shown], chart.dimness[shown], radius)

    def draw_points(
        self, image: QImage, points: Floats, hues: Numbers, dimness: Numbers, radius: float
    ) -> None:
        """`points` and `radius` are in the image's own pixels."""
        width, reach = image.width(), int(radius + 0.8)
        xs, ys = points.T
        inside = (
            (xs >= reach) & (ys >= reach) & (xs < width - reach) & (ys < image.height() - reach)
        )
        spots = ys[inside].astype(np.intp) * width + xs[inside].astype(np.intp)
        kinds, pixels = (hues * len(OPACITIES) + dimness)[inside], _pixels(image)
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        distances, steps = np.hypot(across, down), down * width + across
        core = distances <= radius
        for table, part in (
            (self._halos, ~core & (distances <= radius + 0.8)),
            (self._cores, core),
        ):
            colours = table.take(kinds)
            for step in steps[part].tolist():
                pixels[spots + step] = colours


def _channels(colour: str) -> Floats:
    parsed = QColor(colour)
    return np.array([parsed.red(), parsed.green(), parsed.blue()], float)


def _pixels(image: QImage) -> NDArray[np.uint32]:
    return np.frombuffer(image.bits(), np.uint32)
