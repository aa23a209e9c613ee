import pytest

from yoked_core.atomic import new_folder


def test_a_failed_folder_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), new_folder(tmp_path / "new" / "parents" / "study") as draft:
        (draft / "file").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_an_empty_folder_is_filled_and_a_full_one_is_kept(tmp_path):
    (tmp_path / "study").mkdir()
    with new_folder(tmp_path / "study") as draft:
        (draft / "first").touch()
    with pytest.raises(FileExistsError), new_folder(tmp_path / "study") as draft:
        (draft / "second").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["study", "first"]
