"""What a preregistration fixes, and how a study has come to differ from it."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from yoked_analysis.dataset import Dataset
from yoked_analysis.power.result import Power
from yoked_analysis.stats.hypotheses import changed, dropped, statement
from yoked_analysis.wording import flatten
from yoked_core.errors import YokedError
from yoked_core.phrases import count, listed
from yoked_core.stored import Stored, digest, read_plain
from yoked_humanexp.settings.analysis import AnalysisSettings
from yoked_humanexp.settings.section import read_toml
from yoked_humanexp.store.study import WORDING, Study

FOLDER, RECORD, DOCUMENT = "preregistration", "preregistration.json", "preregistration.md"


class FrozenPrediction(NamedTuple):
    agent: str
    condition: str
    level: str
    accuracy: float
    ci_low: float
    ci_high: float
    chance: float


class Preregistration(Stored):
    """preregistration.json. It has no date, since only a registry can vouch for one, and nobody's data."""

    design_hash: str
    stimuli_hash: str
    design: dict[str, str]  # its settings, so that a change can be named
    wording: dict[str, str]  # the hash of each text
    analysis: dict[str, Any]
    participants: int
    predictions: tuple[FrozenPrediction, ...]
    people_before: int  # whose sessions the study held already
    replaces: tuple[str, ...]  # the hashes of earlier ones
    ideal: tuple[str, ...] = ()  # the learners that predicted with ideal perception

    @classmethod
    def of(cls, study: Study, power: Power, replaces: tuple[str, ...]) -> Self:
        rows = power.predicted[list(FrozenPrediction._fields)].round(4)
        return cls(
            design_hash=study.lists.design_hash,
            stimuli_hash=study.lists.stimuli_hash,
            design=_design(study),
            wording=_wording(study),
            analysis=study.settings.analysis.model_dump(mode="json"),
            participants=power.participants,
            predictions=tuple(FrozenPrediction(*row) for row in rows.itertuples(index=False)),
            people_before=len(study.sessions("human")),
            replaces=replaces,
            ideal=power.ideal,
        )

    def deviations(self, study: Study, dataset: Dataset) -> Iterator[str]:
        """`dataset` is the study's, after the exclusion rules."""
        if self.stimuli_hash != study.lists.stimuli_hash:
            yield "The stimuli are not those that were preregistered."
        if self.design_hash != study.lists.design_hash:
            settings = listed(_changes(self.design, _design(study)))
            yield f"The lists are not those that were preregistered{f': {settings}' if settings else ''}."
        now = _wording(study)
        if texts := [key for key in self.wording | now if self.wording.get(key) != now.get(key)]:
            yield f"The wording has changed: {listed(texts, 6)}."
        yield from self._of_analysis(study.settings.analysis)
        people = dataset.participants
        if (analysed := int((people["status"] == "analysed").sum())) != self.participants:
            yield f"The analysis covers {count(analysed, 'participant')}. The plan was {self.participants}."
        sessions = study.sessions(study.reported_source)
        if study.lists.lists and (imported := sum(each.enrolment.imported for each in sessions)):
            yield (
                f"The study holds {count(imported, 'imported participant')}, who need not have taken the "
                "preregistered lists."
            )
        if by_hand := sum(bool(each.exclusion_reason) for each in sessions):
            yield f"The experimenter excluded {count(by_hand, 'participant')}, by no preregistered rule."
        if trials := sum(len(each.excluded_trials) for each in sessions if not each.exclusion_reason):
            yield f"The experimenter excluded {count(trials, 'trial')}, by no preregistered rule."

    def _of_analysis(self, now: AnalysisSettings) -> Iterator[str]:
        then = AnalysisSettings.model_validate(self.analysis)
        plain = (dict(flatten(each.model_dump(exclude={"hypotheses", "models"}))) for each in (then, now))
        for change in _changes(*plain):
            yield f"The analysis setting {change}."
        for hypothesis, late in zip(
            now.hypotheses, changed(now.hypotheses, [self.analysis], now.models), strict=True
        ):
            if late:
                yield f"The hypothesis “{statement(hypothesis)}” was not preregistered in this form."
        for hypothesis in dropped(now.hypotheses, [self.analysis]):
            yield f"The preregistered hypothesis “{statement(hypothesis)}” was removed or changed."
        for model in (each for each in now.models if each not in then.models):
            yield f"The model {model.name} was not preregistered in this form."
        for model in (each for each in then.models if each not in now.models):
            yield f"The preregistered model {model.name}, {model.whole_formula}, was removed or changed."


def record_hash(folder: Path) -> str:
    """As `sha256sum` gives it, whatever git has done to its line end."""
    return hashlib.sha256(read_plain(folder / RECORD)).hexdigest()


def earlier_hashes(study: Study) -> tuple[str, ...]:
    """Of the study's preregistration and of those that it replaced. Empty if it has none."""
    folder = study.path / FOLDER
    if not (folder / RECORD).is_file():
        return ()
    try:
        return (*Preregistration.read(folder / RECORD).replaces, record_hash(folder))
    except YokedError:
        return (record_hash(folder),)


def _design(study: Study) -> dict[str, str]:
    return dict(flatten(study.lists.model_dump(mode="json", include={"design", "steps", "probes"})))


def _wording(study: Study) -> dict[str, str]:
    path = study.path / WORDING
    return {key: digest(text)[:12] for key, text in flatten(read_toml(path) if path.is_file() else {})}


def _changes(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for key in {**then, **now}:
        if then.get(key) != now.get(key):
            yield f"{key} was {then.get(key, 'unset')} and is now {now.get(key, 'unset')}"
