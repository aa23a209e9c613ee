"""Accuracy, response time, confidence or d′ at each level of each label."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from yoked_analysis.figures import style
from yoked_analysis.stats.labels import CROSS

MOST_PANELS = 8

_EMPTY = -1  # a place with no panel
_WIDE, _SHORTEST = 92, 4  # characters across the figure, and in the narrowest upright label


def drawn(means: pd.DataFrame) -> pd.DataFrame:
    """The rows of the first labels, and then of their crossings by twos, that the figure has room for."""
    levels = means.groupby("condition", sort=False)["level"].nunique()
    names = [name for name in levels.index if name.count(CROSS) < 2]
    names = [name for name in names if levels[name] > 1] or names
    return means[means["condition"].isin(names[:MOST_PANELS])]


def by_condition(means: pd.DataFrame, looks: Mapping[str, style.Look], value: str, label: str) -> Figure:
    """A panel for each `condition` of these rows, showing their column `value`."""
    scale = 100 if value == "accuracy" else 1
    conditions = list(means.groupby("condition", sort=False))
    rows = _arranged([_is_narrow(own["level"].unique()) for _, own in conditions])
    width = style.WIDTH / 1.5 if rows == [[0, _EMPTY]] else style.WIDTH
    figure = Figure(figsize=(width, 0.6 + 2.3 * len(rows)), layout="constrained")
    mosaic: list = [[0]] if len(conditions) == 1 else rows
    panels = figure.subplot_mosaic(mosaic, sharey=True, empty_sentinel=_EMPTY, gridspec_kw={"hspace": 0.08})
    looks = {agent: look for agent, look in looks.items() if (means["agent"] == agent).any()}
    for number, (condition, own) in enumerate(conditions):
        axes = panels[number]
        place = {level: n for n, level in enumerate(own["level"].unique())}
        for (agent, look), offset in zip(looks.items(), style.dodge(len(looks)), strict=True):
            theirs = own[own["agent"] == agent]
            x = theirs["level"].map(place).to_numpy(float) + offset
            style.draw_means(axes, x, theirs, look, value=value, scale=scale, joined=False)
        if "chance" in own:
            chance, x = scale * own.groupby("level", sort=False)["chance"].mean(), np.arange(len(place))
            axes.hlines(chance, x - 0.5, x + 0.5, color=style.GREY, linewidth=0.7, linestyle="--")
        room = _WIDE // (1 if [number, number] in rows else 2) // len(place)  # characters
        crowded = room < _SHORTEST
        ticks = [_tick(level, None if crowded else room) for level in place]
        axes.set_xticks(range(len(place)), ticks, rotation=90 * crowded)
        axes.set(xlabel=style.short(str(condition), 50), xlim=(-0.5, len(place) - 0.5))
    for first, _ in rows:
        panels[first].set_ylabel(label)
    style.legend(figure, [look.key() for look in looks.values()])
    return figure


def _is_narrow(levels: Sequence[str]) -> bool:
    longest = max(len(word) for level in levels for word in level.split())
    return len(levels) * max(longest + 1, _SHORTEST) <= _WIDE / 2


def _arranged(narrow: Sequence[bool]) -> list[list[int]]:
    """The panels' numbers in rows of two places, of which a wide panel takes both."""
    rows: list[list[int]] = []
    for number, fits in enumerate(narrow):
        if fits and rows and rows[-1][1] == _EMPTY:
            rows[-1][1] = number
        else:
            rows.append([number, _EMPTY if fits else number])
    return rows


def _tick(level: str, room: int | None) -> str:
    """A line for each crossed label, wrapped to its room, or else one line to be turned on end."""
    if room is None:
        return style.short(level, 30)
    parts = (textwrap.fill(part, room, max_lines=4, placeholder="…") for part in level.split(CROSS))
    return "\n".join(parts)
