import re
from random import Random

import pandas as pd
import pytest

from yoked.api.reports import report
from yoked_analysis.sources.scored import REQUIRED, read_trials
from yoked_analysis.tables import label_column
from yoked_core.errors import YokedError

HEADER = "agent,participant,shots,task,correct"
PLAIN = f"{HEADER},rt_s\nhuman,007,1,IR,1,1.5\nhuman,7,2,AR,0,\nhuman,José,1,AR,1,2\n"


def read(folder, text, encoding="utf-8"):
    (folder / "t.csv").write_bytes(text.encode(encoding))
    return read_trials(folder / "t.csv")


def test_the_papers_means_come_from_its_people(shared_data, reference, tmp_path, quick_report):
    page = report(tmp_path / "new", shared_data / "reference" / "paper-trials.csv").read_text(
        encoding="utf-8"
    )
    ours = pd.read_csv(tmp_path / "new/report/tables/accuracy.csv")
    both = ours.merge(reference("paper-accuracy"))
    assert len(both) == 6 and set(both["n"]) == {24}
    assert list(100 * both["accuracy"]) == pytest.approx(list(both["accuracy_pct"]), abs=0.001)
    assert list(100 * both["se"] * (23 / 24) ** 0.5) == pytest.approx(list(both["se_pct"]), abs=0.01)
    assert list(100 * ours.groupby("task")["accuracy"].mean()) == pytest.approx([88.194, 86.528], abs=0.001)
    assert "error consistency and item difficulty: needs item" in page


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Agent;Participant;Shots;Task;Correct;RT_s\r\nHuman;007;1;ir;TRUE;1,5\r\nHuman;7;2,0;ar;FALSE;\r\n"
            "Human;José;1;AR;TRUE;2\r\n;;;;;\r\n",
            "cp1252",
        ),
        (
            '"","agent","participant","shots","task","correct","rt_s","item"\n"1","human","007",1,"IR",1,1.5,NA\n'
            '"2","human","7",2,"AR",0,NA,NA\n"3","human","José",1,"AR",1.0,2,NA\n',
            "utf-8-sig",
        ),
        (PLAIN.replace(",", "\t"), "utf-16"),
        (PLAIN.replace("é", "e\u0301").replace("0,\n", "0,#DIV/0!\n"), "utf-8"),
    ],
)
def test_excel_and_r_files_read_like_plain_ones(tmp_path, text, encoding):
    plain = read(tmp_path, PLAIN).trials
    assert list(plain["participant"]) == ["007", "7", "José"] and list(plain["correct"]) == [1, 0, 1]
    pd.testing.assert_frame_equal(read(tmp_path, text, encoding).trials, plain)


def test_a_workbook_reads_like_its_csv(tmp_path):
    plain = read(tmp_path, PLAIN).trials
    plain[[*HEADER.split(","), "rt_s"]].to_excel(tmp_path / "t.xlsx", index=False)
    pd.testing.assert_frame_equal(read_trials(tmp_path / "t.xlsx").trials, plain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agent,participant,shots,task\nhuman,a,1,IR\n", "no column correct"),
        (f"{HEADER}\n", "no trials"),
        (f"{HEADER}\nhuman,a,1,IR,1\nhuman,a,1,IR,0.5\n", "Row 3: correct is '0.5'"),
        (f"{HEADER}\nhuman,a,1,IR,1\nhuman,a,one,IR,1\n", "Row 3: shots is 'one'"),
        (f"{HEADER}\nhuman,a,1,IR,1\nhuman,a,1,IRR,1\n", "IR or AR"),
        (f"{HEADER}\nhuman,,1,IR,1\n", "participant is empty"),
    ],
)
def test_mistakes_name_the_line_and_the_fix(tmp_path, text, message):
    with pytest.raises(YokedError, match=message):
        read(tmp_path, text)


def test_simulated_rows_never_join_people(tmp_path):
    rows = "human,a,1,IR,1\nsimulated,s,1,IR,0\nnet,s,1,IR,0\nnet,a,1,IR,1\nhuman,a,1,AR,NA\n"
    dataset = read(tmp_path, f"{HEADER}\n{rows}")
    assert dataset.source == "human" and list(dataset.trials["participant"]) == ["a", "a"]
    assert "1 row with no value" in dataset.notes[0] and "2 rows whose source" in dataset.notes[-1]
    assert read(tmp_path, f"{HEADER},source\nhuman,a,1,IR,1,simulated\n").source == "simulated"


def test_a_folder_of_the_users_own_is_not_replaced(tmp_path, quick_report):
    read(tmp_path, PLAIN)
    (tmp_path / "report").mkdir()
    (tmp_path / "report/report.html").write_text("<h1>From R Markdown</h1>")
    with pytest.raises(YokedError, match=r"report\.html was not written by Yoked"):
        report(tmp_path, tmp_path / "t.csv")
    assert [path.read_text() for path in (tmp_path / "report").iterdir()] == ["<h1>From R Markdown</h1>"]


@pytest.mark.parametrize("seed", range(5))
def test_any_sparse_table_gives_a_report_with_sane_numbers(tmp_path, quick_figures, seed):
    random = Random(seed)
    values = {"agent": ["human", "net"], "participant": "abc", "shots": "123", "task": ["IR", "AR"]}
    values |= {"correct": "0111", "query": ["seen", "unseen"], "item": "wxyz", "list": "12", "block": "12"}
    values |= {"response": ["x", "y", ""], "options": "24", "group": "gh"}
    columns = [name for name in values if name in REQUIRED or random.random() < 0.6]
    rows = [[random.choice(values[name]) for name in columns] for _ in range(random.choice([1, 6, 20, 80]))]
    read(tmp_path, "\n".join(",".join(row) for row in [columns, *rows]))
    page = report(tmp_path, tmp_path / "t.csv")
    assert not re.search(r"\b(nan|inf|None|NA)\b", page.read_text(encoding="utf-8"))
    cells = pd.read_csv(page.parent / "tables/accuracy.csv").dropna(subset="ci_low")
    assert cells["ci_low"].between(0, cells["accuracy"]).all()
    assert cells["ci_high"].between(cells["accuracy"], 1).all()
    if (models := page.parent / "tables/models.csv").exists():
        assert not (pd.read_csv(models)[["estimate", "se"]].abs() > 20).any(axis=None)


def people(**columns):
    """Four people and a learner, each on six items."""
    rows = [
        {"agent": agent, "participant": f"{p:03}", "item": f"o{i}", "correct": int((p + i) % 3 > 0)}
        for agent in ("human", "net")
        for p in range(1, 5)
        for i in range(6)
    ]
    return pd.DataFrame(rows).assign(**columns)


@pytest.mark.parametrize(
    "options", [4, "4.0", "a;b;c;d", "a,b,c,d", '["a", "b", "c", "d"]', "[1 2 3 4]", "a|b|c|d"]
)
def test_chance_comes_from_a_list_or_a_count_and_is_never_assumed(options):
    table = people(options=[options, "x;y"] * 24)
    assert list(read_trials(table).trials["chance"][:2]) == [0.25, 0.5]
    assert read_trials(people()).trials["chance"].isna().all()


def test_every_further_column_is_a_label_or_is_named():
    table = people(condition=["a", "none"] * 24, block="test", source="prolific", task="recall", rt=900)
    table["Age Band"] = (
        table["participant"].map({"001": "child"}).fillna("adult").where(table["agent"] == "human")
    )
    data = read_trials(table)
    assert data.labels == tuple(map(label_column, ("condition", "block", "source", "task", "Age Band")))
    assert set(data.trials[label_column("condition")]) == {"a", "none"} and data.source == "human"
    assert set(data.trials.query("participant == '001'")[label_column("Age Band")]) == {"child"}
    assert list(data.participants[label_column("Age Band")]) == ["child", "adult", "adult", "adult"]
    assert "Not used: rt. For response times, name their column rt_s or rt_ms." in data.notes


def test_ids_that_lost_their_zeros_are_matched_and_the_rest_named():
    table = people()
    table.loc[table["agent"] == "net", "participant"] = [n for n in ("1", "2.0", "3", "9") for _ in range(6)]
    data = read_trials(table)
    assert set(data.trials.query("agent == 'net'")["participant"]) == {"001", "002", "003", "9"}
    assert "yoked to 3 of 4" in data.notes[-1] and "004 and 9" in data.notes[-1]


def test_codes_and_milliseconds_are_not_taken_for_seconds():
    data = read_trials(people(rt_s=["-1", "None", "null", "1,5"] * 12))
    assert set(data.trials["rt_s"].dropna()) == {1.5} and "rt_s of 0 or less" in " ".join(data.notes)
    assert set(read_trials(people(rt_ms=1500)).trials["rt_s"]) == {1.5}
    with pytest.raises(YokedError, match="milliseconds"):
        read_trials(people(rt_s=1500))
    with pytest.raises(YokedError, match="If these are seconds"):
        read_trials(people(rt_ms=1.5))


@pytest.mark.parametrize("grouped", ["1,250", "1.250"])
def test_a_thousands_separator_never_passes_in_silence(grouped):
    with pytest.raises(YokedError, match=f"rt_ms has values such as '{grouped}'"):
        read_trials(people(rt_ms=["850", grouped] * 24))
    assert "'1.250' is read as 1.25," in " ".join(read_trials(people(uses=["30", "1.250"] * 24)).notes)
    with pytest.raises(YokedError, match="In uses, the comma of '1,250' may group thousands"):
        read_trials(people(uses=["30", "1,250"] * 24))
    exact = read_trials(people(rt_ms=["850.125", "1.250"] * 24, size=["1.250", "2.500"] * 24))
    assert exact.trials["rt_s"][0] == 0.850125 and "thousands" not in " ".join(exact.notes)


def test_rows_uploaded_twice_count_once_and_trials_asked_twice_stay():
    table = people()
    twice = pd.concat([table, table[6:15]])
    for doubled in (twice, twice.assign(X=range(len(twice)))):
        data = read_trials(doubled)
        assert list(data.trials["correct"]) == list(table["correct"]) and "9 rows" in " ".join(data.notes)
    retested = pd.concat([table, table.assign(correct=table["correct"].shift(fill_value=1))])
    assert len(read_trials(retested).trials) == 96
    again = pd.concat([retested, retested.query("agent == 'human' and participant == '002'")])
    assert len(read_trials(again).trials) == 96


def test_an_item_named_na_is_an_item_and_a_gap_is_not():
    table = people().replace({"item": {"o0": "NA"}})
    assert read_trials(table).trials["item"].nunique() == 6
    data = read_trials(table.replace({"item": {"o1": "NA"}}).assign(position=[*range(6)] * 8))
    assert data.trials["item"].isna().all() and "some rows have no value: item" in " ".join(data.notes)
