"""Replies to the questions. Those to different wordings are never under one id."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from yoked_analysis.tables import Row, make_table
from yoked_core.errors import YokedError
from yoked_humanexp.session.record import Record
from yoked_humanexp.settings.wording import Question, read_wording
from yoked_humanexp.store.study import WORDING, Study


def written_questions(study: Study) -> dict[str, Question]:
    """Those in wording.toml. A slip there must stop no report."""
    with suppress(YokedError):
        return {question.id: question for question in read_wording(study.path / WORDING).questions}
    return {}


def read_replies(study: Study, records: Mapping[str, Record]) -> pd.DataFrame:
    """For a log that did not keep a question's text, wording.toml's is the best that is known."""
    written = {name: question.in_full for name, question in written_questions(study).items()}
    rows: list[Row] = []
    wordings: dict[str, dict[str, int]] = {}
    for participant, record in records.items():
        for name, reply in (dict.fromkeys(record.questions) | record.replies).items():
            text = record.questions.get(name) or written.get(name, "")
            known = wordings.setdefault(name, {})
            known.setdefault(text, len(known) + 1)
            rows.append({"participant": participant, "question": name, "reply": reply, "question_text": text})
    for row in rows:
        if len(known := wordings[row["question"]]) > 1:
            row["question"] += f" ({known[row['question_text']]})"
    return make_table("replies", rows)
