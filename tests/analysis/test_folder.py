"""What `report` does to the folder that it writes to."""

import os
import shutil
from pathlib import Path

import pytest

import yoked
from tests.analysis.own_design import add_own, own_study
from tests.factories import contents
from yoked_analysis.report import page
from yoked_core import atomic
from yoked_core.errors import YokedError
from yoked_core.outputs import RECORD

pytestmark = pytest.mark.usefixtures("quick_report")


@pytest.fixture
def study(tmp_path):
    study = own_study(tmp_path / "s")
    add_own(study, "ann")
    return study


def test_the_users_files_and_the_table_being_analysed_stay(study):
    tables = yoked.report(study.path).parent / "tables"
    shutil.copy(tables / "trials.csv", tables / "recoded.csv")
    with pytest.raises(YokedError, match="is being analysed"):
        yoked.report(study.path, tables / "trials.csv")
    before = (tables / "recoded.csv").read_bytes()
    yoked.report(study.path, tables / "recoded.csv")
    assert (tables / "recoded.csv").read_bytes() == before


def test_a_table_that_is_open_in_excel_is_named_and_the_old_report_stays_whole(study, monkeypatch):
    folder = yoked.report(study.path).parent
    before, replace = contents(folder), Path.replace
    add_own(study, "bob")

    def as_on_windows(source, target):
        if source == folder / "tables" / "trials.csv":
            raise PermissionError(13, "The file is being used by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(atomic.time, "sleep", lambda _: None)
    with pytest.raises(YokedError, match=r"trials\.csv is open in another program"):
        yoked.report(study.path)
    before.pop(RECORD)
    assert before.items() <= contents(folder).items()


def test_an_archive_that_is_read_only_is_reported_elsewhere(study, tmp_path, monkeypatch):
    before = contents(study.path)
    monkeypatch.setattr(os, "access", lambda path, _: not Path(path).is_relative_to(study.path))
    with pytest.raises(YokedError, match="--out"):
        yoked.report(study.path)
    assert yoked.report(study.path, out=tmp_path / "out").is_file() and contents(study.path) == before


def test_a_running_report_cannot_undo_a_withdrawal(study, monkeypatch):
    write = page.write_report

    def meanwhile(*arguments, **options):
        yoked.withdraw(study.path, "ann")
        write(*arguments, **options)

    monkeypatch.setattr(page, "write_report", meanwhile)
    with pytest.raises(YokedError, match="withdrew while this ran"):
        yoked.report(study.path)
    assert not contents(study.path / "report")
