import pytest
from hypothesis import given
from hypothesis import strategies as st

from yoked_core.csvfile import read_rows, write_rows
from yoked_core.errors import YokedError

CLEAN = "object,word\ncafé,007\nb,über\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        'My pairs, 2027\n\n Object ,WORD,\n,,\ncafé, "007",\n\nb ,über,\n'.encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "a.csv").write_bytes(saved)
    rows = read_rows(tmp_path / "a.csv", ["object", "word"])
    assert [row.cells for row in rows] == [{"object": "café", "word": "007"}, {"object": "b", "word": "über"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column object, word"),
        ("object,name\na,b\n", "no column word"),
        ("object,word,Word\n", "two columns named word"),
        ("object,word\na,b\na,b,c\n", "line 3: 3 cells under 2 columns"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(YokedError, match=message):
        read_rows(tmp_path / "a.csv", ["object", "word"])


@given(st.lists(st.text("ab=+-@'\",;\n é語", min_size=1).map(str.strip).filter(bool), max_size=6))
def test_any_text_comes_back_as_written(tmp_path, texts):
    write_rows(tmp_path / "a.csv", ["id", "text"], [{"id": n, "text": text} for n, text in enumerate(texts)])
    assert [row["text"] for row in read_rows(tmp_path / "a.csv", ["id", "text"])] == texts


def test_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    write_rows(tmp_path / "a.csv", "abcd", [{"a": "=1+1", "b": -1.5, "c": float("nan"), "d": True}])
    assert (tmp_path / "a.csv").read_text(encoding="utf-8") == "a,b,c,d\n'=1+1,-1.5,,1\n"
