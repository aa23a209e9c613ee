import shutil
import sys

import pytest

from tests.factories import edit_settings, make_study


@pytest.fixture
def new_study(tmp_path):
    """Makes a study of one short block, in a folder whose name has tripped other experiments."""
    return lambda **design: make_study(
        tmp_path / "José 实验", files=True, **{"shots": [2], "block_size": 3} | design
    )


@pytest.fixture
def rehearse(new_study, monkeypatch):
    from tests.humanexp.app.rehearsal import Rehearsal

    def make(*steps, wording=None, **design):
        study = new_study(**design)
        for old, new in (wording or {}).items():
            study = edit_settings(study, old, new, "wording.toml")
        return Rehearsal(study, monkeypatch, steps)

    return make


@pytest.fixture(scope="session")
def devices():
    """A virtual screen of 1366 by 768 and a silent speaker."""
    if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("pulseaudio")):
        pytest.skip("the real window is tested on Linux, with Xvfb and PulseAudio")
    from yoked_humanexp.app.devices.virtual import virtual_screen, virtual_speaker

    with virtual_screen(1366, 768) as screen, virtual_speaker() as speaker:
        yield screen | speaker
