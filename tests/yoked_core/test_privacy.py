import pytest

from yoked_core.privacy import without_folders


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("C:\\Users\\Ann Smith\\dax.wav", "dax.wav"),
        ("/home/ann/lab/dax.wav;/home/ann/lab/fep.wav", "dax.wav;fep.wav"),
        ("\\\\server\\lab\\dax.wav", "dax.wav"),
        ("~/lab/sets/", "sets"),
        ("file:///C:/Users/ann/dax.wav", "dax.wav"),
        ("/d1/ann/weights", "weights"),
        ("/data2/ann/weights", "weights"),
        ("/home/émilie/dax.wav", "dax.wav"),
        ("\\Users\\ann\\dax.wav", "dax.wav"),
        ("../../ann/dax.wav", "dax.wav"),
        *((text, text) for text in ("/ba/vs/da/", "and.../or", "\\d+", "openai/whisper-base")),
        *(
            (text, text)
            for text in ("stims/dax.wav", "and/or", "/ba/", "/ba/ /da/", "/b/-/d/", "1/2", "/ba/;/da/")
        ),
    ],
)
def test_only_paths_that_leave_the_study_lose_their_folders(text, kept):
    assert without_folders(text) == kept


def test_settings_lose_their_folders_at_any_depth():
    settings = {"files": ("/home/ann/w.pt", {"flag": "--out=/home/ann/log"}), "rate": 0.1}
    assert without_folders(settings) == {"files": ["w.pt", {"flag": "--out=log"}], "rate": 0.1}
