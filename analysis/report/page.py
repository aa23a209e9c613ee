"""Writing the report folder: the page, its figures and its tables."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.columns import PEOPLE
from analysis.dataset import DATA
from analysis.report import caveats, grids, setting
from analysis.report.findings import Findings
from analysis.report.illustrations import draw_figures
from analysis.results import CONDITIONS, HEADLINE, OTHER_LEARNERS, Results
from analysis.sources.sessions import left_out
from analysis.stats.quality import chance_level
from analysis.tables import codebook, filled, make_table, write_table
from analysis.wording import agent_name, percent
from humanexp.study import Study
from yoked_core.errors import YokedError
from yoked_core.page import write_page
from yoked_core.phrases import listed

PAGE = "report.html"

_HARDEST = 6
_MOST_CONDITION_ROWS = 12
_ALWAYS = ("trials", "exposures", "accuracy")  # scripts rely on these, so they are written even when empty


def write_report(folder: Path, results: Results, name: str, study: Study | None, *, published: bool) -> Path:
    """Replace the page, `figures` and `tables` in `folder`, once all of them are made. Other files stay."""
    parts = ("figures", "tables", PAGE)
    if not (folder / PAGE).exists() and not (folder.parent / "study.toml").exists():
        for taken in filter(Path.exists, (folder / part for part in parts)):
            raise YokedError(
                f"{taken} is not from a Yoked report and would be replaced. Name another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as temporary:
        draft = Path(temporary)
        findings = Findings(results)
        tables = _tables(results, findings)
        for stem, table in (tables | {"codebook": codebook(tables)}).items():
            write_table(draft / "tables" / f"{stem}.csv", table)
        simulated = " (simulated participants)" if results.dataset.source == "simulated" else ""
        write_page(
            draft / PAGE,
            "analysis",
            "report.html",
            title=f"Results: {name}{simulated}",
            findings=findings,
            figures=draw_figures(results, draft / "figures", published=published),
            published=published,
            files=list(tables),
            **_context(results, study),
            **_grids(results, study),
        )
        for part in parts:
            if (folder / part).is_dir():
                # A rename fails whole where a spreadsheet holds a table open, and leaves the old one intact.
                (folder / part).rename(draft / f"old-{part}")
            shutil.move(draft / part, folder / part)
    return folder / PAGE


def _tables(results: Results, findings: Findings) -> dict[str, pd.DataFrame]:
    conclusions = [
        {
            "source": results.dataset.source,
            "conclusion": f.conclusion,
            "verdict": f.verdict,
            "finding": " ".join(f.paragraphs),
        }
        for f in findings.conclusions()
    ]
    tables = {
        name: getattr(results.dataset, name) for name in (*DATA, "participants", "interruptions", "runs")
    }
    tables |= {"conclusions": make_table("conclusions", conclusions), **results.tables}
    return {name: table for name, table in tables.items() if len(table) or name in _ALWAYS}


def _context(results: Results, study: Study | None) -> dict[str, Any]:
    dataset, tests = results.dataset, results.tables["tests"]
    chance = chance_level(dataset.trials)
    shown = set(results.tables["conditions"]["condition"])
    return {
        "source": dataset.source,
        "people": agent_name(results.people or "human"),
        "settings": results.settings,
        "notes": [*dataset.notes, *caveats.about_learners(results)],
        "runs": list(caveats.missing_runs(dataset.runs)),
        "lacking": [] if study else caveats.lacking(dataset.trials),
        "columns": set(filled(dataset.trials)),
        "family_size": tests.loc[tests["family"] == HEADLINE, "p"].count(),
        "chance": None if chance is None else percent(chance),
        "same_by_chance": percent(chance / (1 - chance)) if chance else None,
        "not_broken_out": listed(name for name in dataset.conditions if name not in shown),
        "hardest": list(_hardest(results, study)),
        "models": sorted(results.models, key=lambda model: results.agents.index(model.agent)),
        "quality": [*caveats.quality(results), *(left_out(study) if study else ())],
        "rules": caveats.exclusion_rules(results.settings),
        "procedure": setting.procedure(study, results) if study else None,
        "learners": list(setting.learners(study, results)) if study else [],
        "software": setting.software(),
    }


def _grids(results: Results, study: Study | None) -> dict[str, Any]:
    tables, agents, dataset = results.tables, results.agents, results.dataset
    tests, summary = tables["tests"], tables["summary"]
    overall = (
        summary[summary["measure"] == "accuracy"]
        .rename(columns={"estimate": "accuracy"})
        .assign(query="unseen")
    )
    cells = pd.concat([tables["accuracy"], overall]).sort_values(
        ["query", "task", "shots"], ascending=[False, False, True]
    )
    accuracy = sorted(
        (m for m in results.models if m.response == "accuracy"), key=lambda m: agents.index(m.agent)
    )
    attention = [model for model in results.models if model.response != "accuracy"]
    conditions = tables["conditions"].sort_values(["condition", "level", "shots"])
    if len(conditions) > _MOST_CONDITION_ROWS * len(agents):  # the rest is in the CSV
        conditions = conditions[conditions["shots"].isna()]
    titles = {"listens": "Further listens (log)", "dwell": "Dwell time (log s)"}
    balance = grids.balance_grid(dataset.participants, len(study.lists.lists) if study else 0)
    return {
        "headline": grids.tests_grid(tests[tests["family"] == HEADLINE]),
        "other_tests": grids.tests_grid(
            tests[(tests["family"] == OTHER_LEARNERS) & tests["test"].isin(("on_par", "seen_IR", "seen_AR"))]
        ),
        "condition_tests": grids.tests_grid(tests[tests["family"] == CONDITIONS]),
        "accuracy": grids.accuracy_grid(cells, ["query", "task", "shots"], agents),
        "held_out": grids.accuracy_grid(
            tables["held_out_accuracy"].sort_values(["task", "shots"], ascending=[False, True]),
            ["task", "shots"],
            agents,
        ),
        "conditions": grids.accuracy_grid(
            conditions,
            ["condition", "level", "shots"],
            agents,
        ),
        "effort": grids.effort_grid(tables["by_exposure"]),
        "consistency": grids.consistency_grid(tables["consistency"]),
        "accuracy_models": grids.model_grid(accuracy, [grids.heading(model.agent) for model in accuracy]),
        "attention_models": grids.model_grid(attention, [titles[model.response] for model in attention]),
        "left_out": grids.left_out_grid(dataset.participants),
        "interruptions": grids.interruptions_grid(dataset.interruptions),
        "balance": balance,
        "balanced": bool(balance) and len(set(balance.rows[0][1:])) == 1,
    }


def _hardest(results: Results, study: Study | None) -> Iterator[dict[str, Any]]:
    """The items that people, and then the primary learner, got wrong most often."""
    items = results.tables["items"]
    scores = items.pivot(index="item", columns="agent", values="accuracy")
    words = items.drop_duplicates("item").set_index("item")["word"].fillna("")
    agents = [
        agent
        for agent in results.agents
        if agent in scores and agent in (*PEOPLE, results.settings.primary_learner)
    ]
    for agent in agents:
        worst = scores[agent][scores[agent] < 1].nsmallest(_HARDEST).index
        cards = [
            {
                "item": item,
                "word": words[item],
                "media": setting.exhibit(study, item) if study else ("", ""),
                "scores": [(a if a != "human" else "people", percent(scores.loc[item, a])) for a in agents],
            }
            for item in worst
        ]
        if cards:
            yield {"agent": agent_name(agent), "cards": cards}
