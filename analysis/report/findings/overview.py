"""The findings that the page opens with."""

from collections.abc import Iterator

import pandas as pd

from yoked_analysis.paper.claims import HEADLINE, SUPPLEMENTARY
from yoked_analysis.paper.findings import SOURCE, Findings
from yoked_analysis.report import grids
from yoked_analysis.results import CONDITIONS, Results
from yoked_analysis.section import Bullets, Listing, Note, Part
from yoked_analysis.stats.decisions import NOT_TESTED
from yoked_analysis.stats.estimate import CEILING
from yoked_analysis.stats.quality import chance_level
from yoked_analysis.wording import agent_name, evidence, percent, with_checks
from yoked_core.phrases import count, listed
from yoked_humanexp.schedule.step import PROBE

HOW_TO_READ = (
    "Points are percentage points, and brackets hold 95% confidence intervals. Holm p is the p value after "
    "Holm's correction for the other tests of its table, and a verdict rests on it; the intervals and a "
    "plain p are not corrected, so an interval can exclude zero in an inconclusive test. Inconclusive means "
    "that the data do not decide, not that there is no effect. Not tested means that this design cannot ask "
    f"the question. † marks an accuracy at ceiling, which is {CEILING:.0%} or more."
)
TESTS = (
    "A row that starts with … is a check: the test above it with one other explanation taken away. A result "
    "is withheld unless every check repeats it at a plain p < .05. † involves an accuracy at ceiling."
)

_MOST_NAMED = 6


def paper_findings(results: Results) -> Findings:
    return Findings(results.tables, results.verdicts, results.people, results.settings)


def parts(results: Results) -> Iterator[Part]:
    yield _accuracies(results)
    yield None if results.settings.hypotheses else Note(HOW_TO_READ)
    yield from _timeouts(results)
    yield from _conditions(results)
    findings, tests = paper_findings(results), results.tables["tests"]
    claims = findings.claims()
    # The remark on the first step belongs with the conclusion on learning.
    ordered = [claims.pop("learning"), claims.pop("first_step"), *claims.values()]
    if tested := [claim for claim in ordered if claim.verdict != NOT_TESTED]:
        yield f"The following claims are those of {SOURCE}, tested on these data."
        yield from tested
        yield findings.by_task()
        yield _at_ceiling(results)
    if untested := [claim for claim in ordered if claim.verdict == NOT_TESTED]:
        yield f"These claims of {SOURCE} are not tested here:"
        yield Bullets([f"“{claim.statement}.” {' '.join(claim.paragraphs)}" for claim in untested])
    caption = (
        "The tests behind the paper's claims. Against the margin, p tests equivalence if the estimate is "
        f"within it, and a larger difference if not. {TESTS}"
    )
    yield Listing(HEADLINE, caption, grids.tests_grid(tests[tests["family"] == HEADLINE]), ["tests"])
    caption = "Further tests of the primary learner, corrected as a family of their own."
    yield Listing(
        SUPPLEMENTARY, caption, grids.tests_grid(tests[tests["family"] == SUPPLEMENTARY]), ["tests"]
    )
    caption = (
        "Listens and dwell time (the seconds on a study screen) at each exposure to an item, with 95% "
        "intervals. The falls that are tested are differences between these means."
    )
    yield Listing("attention", caption, grids.attention_grid(results.tables["by_exposure"]), ["by_exposure"])


def _accuracies(results: Results) -> str:
    summary, trials = results.tables["summary"], results.sample.trials[results.sample.main]
    overall = summary[(summary["measure"] == "accuracy") & summary[["shots", "task"]].isna().all(axis=1)]
    scores = []
    for row in overall.to_dict("records"):
        who = row["agent"]
        if who == results.people:
            who = count(row["n"], "simulated participant" if who == "simulated" else "participant")
        scores.append(f"{percent(row['estimate'])} for {who}")
    if not scores:
        return f"No {results.scope} are analysed."
    said = f"Accuracy on {results.scope} was {listed(scores)}."
    if "chance" not in trials or trials["chance"].hasnans:
        return f"{said} Chance is unknown, as the number of options is not given for every trial."
    if chance := chance_level(trials):
        return f"{said} Chance is {percent(chance)}."
    low, mean, high = map(percent, trials["chance"].agg(["min", "mean", "max"]))
    return f"{said} Chance depends on a trial's options: from {low} to {high}, and {mean} on average."


def _timeouts(results: Results) -> Iterator[Part]:
    table = results.tables["timeouts"]
    if table.empty:
        return
    by_task = table.fillna({"task": "the"}).groupby("task")[["timeouts", "answered"]].sum()
    shares = [
        f"{percent(late / (late + answered))} of {task} trials ({late} of {late + answered})"
        for task, (late, answered) in by_task.iterrows()
    ]
    yield (
        f"Time ran out on {listed(shares)}. A time-out counts as wrong, though the person may have known the "
        "answer. So each test of accuracy is repeated without those trials, for learners too, and its result "
        "stands only if the two agree."
    )
    caption = "Time-outs in each cell, and the accuracy with them counted as wrong and with them left out."
    yield Listing("timeouts", caption, grids.timeouts_grid(table), ["timeouts"])


def _conditions(results: Results) -> Iterator[Part]:
    tests = results.tables["tests"]
    made = [
        test
        for test, _ in with_checks(tests[tests["family"] == CONDITIONS])
        if pd.notna(test["p"]) and not (results.curves and test["condition"] == PROBE)
    ]
    shown = [test for test in made if test["outcome"] in ("positive", "negative")]
    if made:
        yield (
            "Participants' accuracy was compared between the levels of your labels in "
            f"{count(len(made), 'test')}, and {len(shown) or 'none'} showed a difference. The section "
            "Conditions has the details."
        )
    strongest = sorted(shown, key=lambda test: test["p"])[:_MOST_NAMED]
    yield Bullets([f"{test['measure']} ({evidence(test)})." for test in strongest])


def _at_ceiling(results: Results) -> str | None:
    flagged = [
        f"{agent_name(str(agent))} in "
        + ("every cell" if high.all() else f"{high.sum()} of {count(len(high), 'cell')}")
        for agent, high in results.tables["accuracy"].groupby("agent", sort=False)["ceiling"]
        if high.any()
    ]
    if not flagged:
        return None
    return (
        f"† At ceiling: {listed(flagged)} of the table of accuracies. Differences shrink there, which alone "
        "can flatten a curve or make agents look alike."
    )
