"""Whatever a label is called and however its cells are spelt, a log gives the clean table's results."""

from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yoked
from yoked_analysis.sources.scored import read_trials
from yoked_analysis.sources.study import read_study
from yoked_analysis.tables import COLUMNS, heading, label_column
from yoked_core.table_cells import read_levels
from yoked_humanexp.schedule.columns import is_reserved
from yoked_humanexp.store.study import Study

SPELLINGS = {
    "": ["NA", "NULL", "null", "NaN", "N/A", "<NA>", "undefined", "\u200b", "\xa0"],
    "near by": ["Near by", "NEAR BY", "near\xa0by", " near by\u200b", "\ufeffnear by", "near  by"],
    "café": ["cafe\u0301", "Café", "\u202acafé", "ca\xadfé"],
    "2": ["2.0", "2,0", "+2", "2e0", " 2"],
    "-0.5": ["-0,5", "−0.5", "-.50", "-5e-1"],
    "1": ["TRUE", "true", "1.0", "WAHR"],
    "0": ["FALSE", "no", "0,0"],
    "1.25": ["1,25", "1.250"],
    "o1": ["o1\u200b", "O1", "o1.png"],
    "o2": ["\xa0o2", "stims/o2.png"],
    "IR": ["ir", "IR\u200b"],
}
NAMES = sorted(name for name in COLUMNS if not is_reserved(name))


def clean_rows(participant, words, numbers):
    """The first person's cells stay clean, so that the commonest spelling is never in doubt."""
    study = {"task": "study", "images": "o1;o2", "audio": "dax", words: "", numbers: ""}
    test = study | {"task": "IR", "answer": "o1", "rt_s": "1.25"}
    rows = [
        study | dict.fromkeys(["answer", "response", "correct", "rt_s"], ""),
        test | {"response": "o1", "correct": "1", words: "near by", numbers: "2"},
        test | {"response": "o2", "correct": "0", words: "café", numbers: "-0.5"},
        test | {"response": "", "correct": "", "rt_s": ""},
    ]
    return [{"participant": participant, "phase": "", "text": "", **row} for row in rows]


def imported(rows, folder):
    return read_study(Study(yoked.import_sessions(folder, pd.DataFrame(rows), "none")))


@settings(max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(NAMES), min_size=2, max_size=2, unique=True), st.data())
def test_any_name_and_spelling_gives_the_clean_tables_results(names, data):
    def table(words, numbers):
        return [row for person in "ABC" for row in clean_rows(person, words, numbers)]

    def spelt(rows):
        odd = [
            {k: data.draw(st.sampled_from(SPELLINGS.get(v, [v]))) for k, v in row.items()} for row in rows[8:]
        ]
        return rows[:8] + odd

    with TemporaryDirectory() as folder:
        clean = imported(table("words", "numbers"), f"{folder}/clean").trials
        odd = imported(spelt(table(*names)), f"{folder}/odd").trials
    renamed = dict(zip(map(label_column, names), map(label_column, ["words", "numbers"]), strict=True))
    pd.testing.assert_frame_equal(odd.rename(columns=renamed), clean)
    scored = [
        pd.DataFrame(rows)[["participant", "correct", "rt_s", "a", "b"]]
        for rows in (table("a", "b"), spelt(table("a", "b")))
    ]
    pd.testing.assert_frame_equal(*(read_trials(each).trials for each in scored))


def test_a_label_that_yoked_has_prefixed_comes_back_under_its_name(tmp_path):
    rows = [row | {"label_type": "noun"} for row in clean_rows("A", "label_task", "shots")]
    first = imported(rows, tmp_path / "study")
    assert {heading(label, ()) for label in first.labels} == {"label_task", "label_shots", "label_type"}
    (steps,) = yoked.export(tmp_path / "study", tmp_path / "out").glob("data/*-steps_data.csv")
    copy = yoked.import_sessions(tmp_path / "copy", steps, "none")
    pd.testing.assert_frame_equal(read_study(Study(copy)).trials, first.trials, check_like=True)


@pytest.mark.parametrize(
    ("cells", "levels", "note"),
    [
        (
            ["18", "19", "20", "20.0", "twenty", "None"],
            ["18", "19", "20", "20", "", ""],
            "'twenty' is read as no",
        ),
        (["clean", "0", "10"] * 2, ["clean", "0", "10"] * 2, ""),
        (["none", "None", "some"], ["none", "none", "some"], "reads 'None' as 'none'"),
        (["ba", "na", "NA"], ["ba", "na", ""], ""),
        (["bit", "bIt"], ["bit", "bIt"], "count apart"),
        (["yes", "yes", "TRUE", "no"], ["yes", "yes", "yes", "no"], "reads 'TRUE' as 'yes'"),
        (["F", "N"], ["F", "N"], ""),
        (["1.1", "1.10"], ["1.1", "1.1"], "reads '1.10' as '1.1'"),
        (["007", "012"], ["007", "012"], ""),
        (["a", "#N/A"], ["a", ""], "'#N/A' is read as no value"),
        (["0,5", "1,250", "2"], ["0.5", "1.25", "2"], ""),
        (["1,250", "2,500"], ["1.25", "2.5"], "decimal point"),
        (["2", "1.125"], ["2", "1.125"], "decimal point"),
    ],
)
def test_levels_are_merged_or_emptied_only_on_evidence_and_with_a_note(cells, levels, note):
    notes = []
    assert read_levels("x", cells, notes, people=[str(n) for n in range(len(cells))]) == levels
    assert note in "".join(notes) and bool(note) == bool(notes)
