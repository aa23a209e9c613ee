"""What an export holds. Whatever could identify somebody is in it only on request."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from yoked_analysis.dataset import DATA, Dataset
from yoked_analysis.export.steps import steps_table
from yoked_analysis.sources.replies import read_replies, written_questions
from yoked_analysis.sources.sessions import took_part
from yoked_analysis.tables import Row, make_table
from yoked_analysis.wording import flatten
from yoked_humanexp.session.record import Record
from yoked_humanexp.store.results import read_card
from yoked_humanexp.store.study import Study
from yoked_stimuli.manifest import numbered_speakers

_TYPED = ["reason", "notes"]


@dataclass(frozen=True)
class Extras:
    clock_times: bool = False
    machine_names: bool = False
    free_text: bool = False
    speaker_names: bool = False


def tables(study: Study, dataset: Dataset, extras: Extras) -> dict[str, pd.DataFrame]:
    found = {name: getattr(dataset, name) for name in (*DATA, "left_out", "participants", "interruptions")}
    if not extras.free_text:
        found = {name: table.drop(columns=_TYPED, errors="ignore") for name, table in found.items()}
    found["stimuli"] = make_table("stimuli", _stimuli(study, extras.speaker_names))

    sessions = [session for session in took_part(study) if not session.damage]
    here = {each.participant: each for each in sessions if not each.enrolment.imported}
    records = {name: session.read_record() for name, session in here.items()}
    replies = read_replies(study, records)
    found["questions"] = make_table("questions", replies.drop_duplicates("question"))
    if here and replies.empty and study.settings.session.questions:  # an old log kept no texts
        written = written_questions(study).items()
        found["questions"] = make_table(
            "questions", ({"question": name, "question_text": q.in_full} for name, q in written)
        )
    analysed = set(dataset.participants.query("status == 'analysed'")["participant"])
    found["steps"] = steps_table(study, [each for each in sessions if each.participant in analysed])
    if extras.free_text:
        found["replies"] = replies
    if extras.clock_times:
        starts = (
            {"participant": name, "started": _utc(each.enrolment.created)} for name, each in here.items()
        )
        found["starts"] = make_table("starts", starts)
    if extras.machine_names:
        found["stations"] = make_table("stations", _stations(records))
    return {name: table for name, table in found.items() if len(table)}


def settings(study: Study, dataset: Dataset) -> dict[str, Any]:
    """The design, the rules of the analysis, and each learner as it was run."""
    cards = filter(None, (read_card(study, name) for name in dataset.learners))
    learners = {card.name: card.shared_settings for card in cards}
    own = study.settings.model_dump(mode="json", exclude={"design", "machine", "learners"})
    design = {"design": study.design.model_dump(mode="json")} if study.lists.origin == "design" else {}
    return design | own | {"learners": learners}


def _stimuli(study: Study, speaker_names: bool) -> Iterator[Row]:
    numbers = {} if speaker_names else numbered_speakers(study.stimuli.values())
    for stimulus in study.stimuli.values():
        yield vars(stimulus) | {"speaker": numbers.get(stimulus.speaker, stimulus.speaker) or None}


def _stations(records: Mapping[str, Record]) -> Iterator[Row]:
    for participant, record in records.items():
        for opening, environment in enumerate(record.environments, 1):
            for name, value in flatten(environment):
                yield {"participant": participant, "opening": opening, "property": name, "value": value}


def _utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat("T", "seconds")
