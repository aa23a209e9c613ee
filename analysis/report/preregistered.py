"""The preregistration's frozen predictions against the people, and what has changed since."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from yoked_analysis.figures import style
from yoked_analysis.figures.power import predicted_accuracy
from yoked_analysis.power.frozen import DOCUMENT, FOLDER, RECORD, Preregistration, record_hash
from yoked_analysis.power.predicted import broken_out, conditions, finest
from yoked_analysis.power.result import name_of
from yoked_analysis.results import Results
from yoked_analysis.section import Bullets, Cell, Finding, Grid, Listing, Note, Part, Plot, Section, Topic
from yoked_analysis.stats.labels import CROSS
from yoked_analysis.stats.summaries import mean_accuracy
from yoked_analysis.tables import make_table
from yoked_analysis.wording import number, span
from yoked_core.errors import YokedError
from yoked_core.phrases import count, listed
from yoked_core.stored import read_plain
from yoked_humanexp.store.study import Study

_NAME = "preregistered"
_FEWEST = 10  # participants
_HEADING = "The preregistration"


def preregistered(results: Results, study: Study | None) -> Topic:
    """Nothing is fitted here."""
    if study is None or not ((folder := study.path / FOLDER) / RECORD).is_file():
        return Topic()
    try:
        frozen = Preregistration.read(folder / RECORD)
    except YokedError:
        damaged = f"{FOLDER}/{RECORD} is damaged, so nothing is compared with it. Restore it from a copy."
        return Topic(Section(_HEADING, _NAME, [damaged]))
    deviations, whole = list(frozen.deviations(study, results.dataset)), record_hash(folder)
    if (folder / DOCUMENT).is_file() and whole.encode() not in read_plain(folder / DOCUMENT):
        deviations.insert(
            0, f"{RECORD} is not the file whose hash {DOCUMENT} gives, so one of them was edited."
        )
    predictions = pd.DataFrame(frozen.predictions)
    observed = pd.DataFrame(
        _observed(results), columns=["condition", "level", "estimate", "ci_low", "ci_high", "n"]
    )
    scored = predictions.merge(
        observed.rename(columns={"estimate": "observed"}).drop(columns=["ci_low", "ci_high"]), how="left"
    )
    errors = {
        str(agent): _errors(_judged(rows.dropna())) for agent, rows in scored.groupby("agent", sort=False)
    }
    errors = dict(
        sorted(((agent, each) for agent, each in errors.items() if each[2]), key=lambda pair: pair[1])
    )
    changes = f"Yoked finds {count(len(deviations), 'deviation') if deviations else 'no deviation'}"
    parts: list[Part] = [
        *(
            f"The predictions of {agent} missed by {number(100 * error)} points on average. Their "
            f"intervals held {held} of {count(cells, 'condition')}."
            for agent, (error, held, cells) in errors.items()
        ),
        *(_compared(results, scored, observed, frozen) if errors else ()),
        f"{changes} from the preregistration.",
        Bullets(deviations),
        Note(_provenance(frozen, whole)),
    ]
    missed = listed(
        f"{number(100 * error)} points ({agent})" for agent, (error, _, _) in list(errors.items())[:3]
    )
    finding = Finding(f"The preregistered predictions missed by {missed}. {changes}.", [_NAME], [_NAME])
    rows = {_NAME: scored, "deviations": pd.DataFrame({"deviation": deviations})}
    tables = {
        name: make_table(name, each.assign(source=results.dataset.source)) for name, each in rows.items()
    }
    return Topic(Section(_HEADING, _NAME, parts), (finding,) if errors else (), tables)


def _observed(results: Results) -> Iterator[dict[str, object]]:
    for (condition, level), rows in conditions(results.sample).items():
        mean = mean_accuracy(results.sample.trials, rows)
        yield mean | {"condition": condition, "level": level, "estimate": mean["accuracy"]}


def _judged(rows: pd.DataFrame) -> pd.DataFrame:
    """The finest conditions, less any crossing with a cell so small that its mean is mostly noise."""
    fewest = rows.groupby("condition")["n"].transform("min")
    return finest(rows[(fewest >= _FEWEST) | ~rows["condition"].str.contains(CROSS)])


def _errors(rows: pd.DataFrame) -> tuple[float, int, int]:
    """The mean absolute error, how many intervals held, and of how many."""
    held = rows["observed"].between(rows["ci_low"], rows["ci_high"])
    return float((rows["accuracy"] - rows["observed"]).abs().mean()), int(held.sum()), len(rows)


def _compared(
    results: Results, scored: pd.DataFrame, observed: pd.DataFrame, frozen: Preregistration
) -> Iterator[Part]:
    people, agents = str(results.people), list(scored["agent"].unique())
    cells = scored.drop_duplicates(["condition", "level"])[["condition", "level", "chance"]]
    theirs = cells.merge(observed.rename(columns={"estimate": "accuracy"})).assign(agent=people)
    looks, both = style.looks([people, *agents], frozen.ideal), pd.concat([theirs, scored], ignore_index=True)
    intervals = f"A prediction's interval is for the {frozen.participants} participants who were planned."
    yield Plot(
        _NAME,
        "Frozen predictions and what was found",
        f"Means with 95% intervals. {intervals}",
        partial(predicted_accuracy, broken_out(both), looks),
        [_NAME],
    )
    shown: dict[tuple[str, str], dict[str, Cell]] = {}
    for row in both.to_dict("records"):
        cell = number(100 * row["accuracy"]), span(row["ci_low"], row["ci_high"], 1, 100)
        shown.setdefault((row["condition"], row["level"]), {})[row["agent"]] = cell
    grid = Grid(
        ["Condition", *(look.label for look in looks.values())],
        [[name_of(*cell), *(own.get(agent, "") for agent in looks)] for cell, own in shown.items()],
    )
    yield Listing(_NAME, f"Accuracy in percent, as found and as preregistered. {intervals}", grid, [_NAME])


def _provenance(frozen: Preregistration, whole: str) -> str:
    sentences = [
        f"The preregistration's hash is {whole}. Yoked cannot tell whether or when it was made public, so "
        "compare that with the registry's copy."
    ]
    if frozen.people_before:
        sentences.append(
            f"The study already held {count(frozen.people_before, 'participant')} when it was written, and "
            "for them this is an analysis of existing data."
        )
    if frozen.replaces:
        sentences.append(f"It replaced {count(len(frozen.replaces), 'earlier version')}.")
    return " ".join(sentences)
