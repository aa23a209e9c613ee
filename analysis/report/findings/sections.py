"""The sections of the page that give verdicts and tests, and the tables that hold their sentences."""

import pandas as pd

from yoked_analysis.report.findings import conditions, hypotheses, learners, models, overview
from yoked_analysis.results import Results
from yoked_analysis.section import Section
from yoked_analysis.tables import make_table


def leading_sections(results: Results) -> list[Section]:
    """What the page opens with."""
    return [
        Section("Your hypotheses", "hypotheses", list(hypotheses.parts(results))),
        Section("Findings", "findings", list(overview.parts(results))),
        Section("Conditions", "conditions", list(conditions.accuracy(results))),
    ]


def further_sections(results: Results) -> list[Section]:
    """What follows the accuracies."""
    return [
        Section("Probes", "probes", list(conditions.probes(results))),
        Section("Sensitivity in the yes-or-no task", "sensitivity", list(conditions.sensitivity(results))),
        Section("Response times", "response-times", list(conditions.response_times(results))),
        Section("Confidence", "confidence", list(conditions.confidence(results))),
        Section("Learners side by side", "learners", list(learners.side_by_side(results))),
        Section("Do they fail alike?", "consistency", list(learners.error_consistency(results))),
        Section("Models", "models", list(models.parts(results))),
    ]


def worded_tables(results: Results) -> dict[str, pd.DataFrame]:
    """The tables to write that hold sentences of the page."""
    conclusions = (
        {"conclusion": claim.statement, "verdict": claim.verdict, "finding": " ".join(claim.paragraphs)}
        for claim in overview.paper_findings(results).claims().values()
    )
    tables = {"conclusions": conclusions, "hypotheses": hypotheses.rows(results)}
    return {
        name: make_table(name, rows).assign(source=results.dataset.source) for name, rows in tables.items()
    }
