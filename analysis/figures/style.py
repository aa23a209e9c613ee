"""What all figures share: colour-blind safe colours, markers that survive print, and the stamp."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from yoked_analysis.agents import PEOPLE
from yoked_analysis.figures.fonts import HOUSE_FONT, cover_letters
from yoked_analysis.wording import agent_name, opening
from yoked_core.atomic import write_bytes

WIDTH = 7.0  # inches: two journal columns
GREY = "#8c8c8c"
BAND = "#e8e8e8"  # behind a margin or an interval
ANY_SHOTS = -1  # stands on an axis for shots that are not known
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito
MARKERS = "s^DvPX*"
STAMPS = {
    "simulated": "SIMULATED PARTICIPANTS, NOT PEOPLE",
    "list": "LEARNERS ONLY, NO PEOPLE",
    "power": "SIMULATED STUDIES, NOT PEOPLE",
}


@dataclass(frozen=True)
class Look:
    label: str
    colour: str
    marker: str

    def key(self, *, hollow: bool = False) -> Line2D:
        face = "white" if hollow else self.colour
        return Line2D(
            [],
            [],
            color=self.colour,
            marker=self.marker,
            mfc=face,
            linestyle=":" if hollow else "-",
            label=self.label,
        )


PUBLISHED_PEOPLE = Look("Published people (other stimuli)", GREY, "o")
PUBLISHED_MACHINE = Look("Published machine (other stimuli)", GREY, "s")


def looks(agents: Sequence[str]) -> dict[str, Look]:
    """An agent looks the same in every figure."""
    learners = [agent for agent in agents if agent not in PEOPLE]
    people = {agent: Look(opening(agent_name(agent)), "#000000", "o") for agent in agents if agent in PEOPLE}
    return people | {name: nth_look(n, name) for n, name in enumerate(learners)}


def nth_look(n: int, label: str) -> Look:
    return Look(label, COLOURS[n % len(COLOURS)], MARKERS[n % len(MARKERS)])


@contextmanager
def house_style() -> Iterator[None]:
    settings: dict = {
        "font.family": HOUSE_FONT,
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "lines.markersize": 4.5,
        "pdf.fonttype": 42,  # journals refuse Type 3
        "text.parse_math": False,  # a $ in an id is text
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # cover_letters says it, once
        yield


def panels(
    columns: int, rows: int = 1, *, height: float = 2.9, width: float = WIDTH, sharey: bool = True
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, sharey=sharey, squeeze=False).ravel())


def wrapped_panels(
    count: int, per_row: int, *, row_height: float, margin: float, width: float = WIDTH
) -> tuple[Figure, list[Axes]]:
    """`count` panels in as many rows as they need."""
    rows = -(-count // per_row)
    figure, grid = panels(min(count, per_row), rows, height=margin + row_height * rows, width=width)
    for axes in grid[count:]:
        axes.set_visible(False)
    return figure, grid[:count]


def scatter_panels(
    points: Mapping[str, tuple[ArrayLike, ArrayLike]],
    looks: Mapping[str, Look],
    limits: tuple[float, float],
    labels: tuple[str, str],
) -> Figure:
    """A panel for each agent, with its (x, y) points around the line on which x equals y."""
    per_row = 2 if len(points) == 4 else min(len(points), 3)
    width = min(WIDTH, 1 + 2.4 * per_row)
    figure, grid = wrapped_panels(len(points), per_row, row_height=2.3, margin=0.4, width=width)
    for axes, (agent, (x, y)) in zip(grid, points.items(), strict=True):
        look = looks[agent]
        axes.plot(limits, limits, color=GREY, linewidth=0.7)
        axes.plot(x, y, color=look.colour, marker=look.marker, linestyle="", alpha=0.6, ms=3.5, mew=0)
        axes.set(xlim=limits, ylim=limits, title=short(agent), xlabel=labels[0])
    for axes in grid[::per_row]:
        axes.set_ylabel(labels[1])
    return figure


def legend(figure: Figure, keys: Sequence[Artist]) -> None:
    labels = [short(str(key.get_label()), 36) for key in keys]
    room, lengths = figure.get_figwidth() * 17, [len(label) + 6 for label in labels]  # in characters
    per_row = len(keys) if sum(lengths) <= 0.8 * room else int(room / max(lengths))
    figure.legend(keys, labels, loc="outside lower center", ncols=max(1, min(per_row, len(keys))))


def short(text: str, most: int = 24) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def dodge(count: int, width: float = 0.5) -> np.ndarray:
    """Offsets that set `count` series side by side."""
    return (np.arange(count) - (count - 1) / 2) * min(0.14, width / max(count, 1))


def draw_means(
    axes: Axes,
    x: np.ndarray,
    rows: pd.DataFrame,
    look: Look,
    *,
    value: str,
    scale: float = 1,
    joined: bool = True,
) -> None:
    axes.vlines(x, scale * rows["ci_low"], scale * rows["ci_high"], color=look.colour, linewidth=1, zorder=3)
    axes.plot(
        x,
        scale * rows[value],
        color=look.colour,
        marker=look.marker,
        linestyle="-" if joined else "",
        zorder=4,
    )


def draw_published(axes: Axes, x: Sequence[float], y: Sequence[float], look: Look) -> None:
    axes.plot(x, y, color=look.colour, marker=look.marker, mfc="white", linestyle=":", zorder=2)


def draw_individuals(
    axes: Axes, x: np.ndarray, y: pd.Series | np.ndarray, colour: str, spread: float = 0.05
) -> None:
    jitter = np.random.default_rng(0).uniform(-spread, spread, len(x))
    alpha = 0.25 if len(x) < 200 else 0.1
    axes.plot(
        x + jitter, y, linestyle="", marker="o", markersize=2.5, markeredgewidth=0, color=colour, alpha=alpha
    )


def accuracy_axes(panels: Sequence[Axes], chance: float | None, lowest: float | None = None) -> None:
    """Scale panels that share an axis from just under their lowest point to 100%."""
    lowest = min(axes.dataLim.y0 for axes in panels) if lowest is None else lowest
    for axes in panels:
        axes.set_ylim(min(lowest - 4, 78), 103)
        if chance is not None:
            axes.axhline(100 * chance, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
        if (place := axes.get_subplotspec()) and place.is_first_col():
            axes.set_ylabel("Accuracy (%)")


def ramp(count: int) -> list[str]:
    """Colours for ordered levels, from light to dark."""
    return [to_hex(colour) for colour in matplotlib.colormaps["viridis"](np.linspace(0.8, 0.05, count))]


def render(figure: Figure, source: str, fonts: Path | None = None) -> dict[str, bytes]:
    """As png and as pdf. A figure that is not of people says so on its face. `fonts` is a folder of fonts."""
    if stamp := STAMPS.get(source):
        figure.suptitle(stamp, color="#B34700", fontsize=9)
    cover_letters(figure, fonts)
    figure.set_dpi(300)
    if engine := figure.get_layout_engine():  # with an engine in place, each file would be drawn twice
        engine.execute(figure)
        figure.set_layout_engine(None)
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=300, pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def save(figure: Figure, stem: Path, source: str) -> None:
    write(render(figure, source), stem)


def write(files: Mapping[str, bytes], stem: Path) -> None:
    for suffix, data in files.items():
        write_bytes(stem.with_name(f"{stem.name}.{suffix}"), data, durable=False)
