"""Whether learners and people fail alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.columns import PEOPLE
from analysis.figures import style

_PER_ROW = 3


def error_consistency_by_agent(kappas: pd.DataFrame, looks: Mapping[str, style.Look]) -> Figure:
    """`kappas` are the consistency table's κ rows."""
    figure, (axes,) = style.panels(1, height=1.0 + 0.3 * len(kappas), width=5.5)
    axes.axvline(0, color=style.GREY, linewidth=0.7)
    labels = []
    for y, row in enumerate(kappas.to_dict("records")):
        look, ceiling = looks[row["agent"]], row["agent"] in PEOPLE
        labels.append("Another participant" if ceiling else style.short(look.label))
        if np.isnan(row["estimate"]):
            axes.annotate(
                "undefined", (0, y), (4, 0), textcoords="offset points", va="center", color=style.GREY
            )
        elif ceiling and not np.isnan(row["ci_low"]):
            axes.axvspan(row["ci_low"], row["ci_high"], color="#e8e8e8", zorder=0)
        axes.plot([row["ci_low"], row["ci_high"]], [y, y], color=look.colour, linewidth=1)
        axes.plot(row["estimate"], y, color=look.colour, marker=look.marker)
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel="Error consistency with a participant (κ)")
    return figure


def item_difficulty(items: pd.DataFrame, looks: Mapping[str, style.Look]) -> Figure:
    accuracy = 100 * items.pivot(index="item", columns="agent", values="accuracy")
    people = next(agent for agent in accuracy if agent in PEOPLE)
    learners = [agent for agent in looks if agent in accuracy and agent != people]
    columns, rows = min(len(learners), _PER_ROW), -(-len(learners) // _PER_ROW)
    figure, panels = style.panels(
        columns, rows, height=0.4 + 2.3 * rows, width=min(style.WIDTH, 1 + 2.4 * columns)
    )
    limits = (min(accuracy.min().min() - 4, 78), 103)
    for axes, learner in zip(panels, learners, strict=False):
        look = looks[learner]
        axes.plot(limits, limits, color=style.GREY, linewidth=0.7)
        axes.plot(
            accuracy[people],
            accuracy[learner],
            color=look.colour,
            marker=look.marker,
            linestyle="",
            alpha=0.6,
            ms=3.5,
            mew=0,
        )
        axes.set(
            xlim=limits, ylim=limits, title=style.short(learner), xlabel=f"{looks[people].label} (% right)"
        )
    for axes in panels[::columns]:
        axes.set_ylabel("Learner (% right)")
    for axes in panels[len(learners) :]:
        axes.set_visible(False)
    return figure
