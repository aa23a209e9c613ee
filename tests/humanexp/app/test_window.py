"""The real command and window, with a real mouse, under Xvfb."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from PIL import Image

from tests.factories import edit_settings
from tests.humanexp.session.designs import enrol_on, every_setting, places, screens_of, skip_to, step
from yoked.api import sessions as api
from yoked_core.errors import YokedError
from yoked_humanexp.app import checkup
from yoked_humanexp.app.drawing.viewport import Viewport
from yoked_humanexp.session.log import read_events
from yoked_humanexp.session.scenes.pages import SOUND_CHECK, page_buttons
from yoked_humanexp.store.study import Study

if sys.platform != "linux":
    pytest.skip("the real window is tested on Linux", allow_module_level=True)

from tests.humanexp.app.visitor import YOKED, Visitor, wait_for

SPY = """
import sys

def spy(event, arguments):
    reaches_out = event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    looks_up = event in ("socket.getaddrinfo", "socket.gethostbyname", "urllib.Request")
    heavy = event == "import" and arguments[0] == "torch"
    if reaches_out or looks_up or heavy or (event == "import" and arguments[0] == "psychopy"):
        with open({log!r}, "a", encoding="utf-8") as file:
            print(event, arguments[0], file=file)

sys.addaudithook(spy)
"""


def visit(devices, study, *arguments):
    log = study.path / "sessions" / "p1" / "events.jsonl"
    return Visitor(devices, ["run", study.path, *arguments], log)


def test_simulate_clicks_through_the_app_on_devices_of_its_own(devices, new_study, tmp_path, monkeypatch):
    study = new_study(max_listens=3)
    enrol_on(study, every_setting(), "sim-001", "simulated")
    shutil.copytree(study.path, tmp_path / "headless")
    api.simulate(tmp_path / "headless", participants=1)
    (tmp_path / "sitecustomize.py").write_text(SPY.format(log=str(tmp_path / "spied")), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("DISPLAY", raising=False)
    before = psutil.Process().children()

    assert api.simulate(study.path, participants=1, window=True) == ["sim-001"]

    assert psutil.Process().children() == before
    assert set((tmp_path / "spied").read_text(encoding="utf-8").splitlines()) == {"import psychopy"}
    clicked, headless = (
        Study(p).session("sim-001").read_record() for p in (study.path, tmp_path / "headless")
    )
    assert list(clicked.screens) == list(headless.screens)
    tasks = [key for key in headless.screens if key.count("/") >= 2]
    assert [clicked.screens[key] for key in tasks] == [headless.screens[key] for key in tasks]
    assert [each["simulated"] for each in clicked.environments] == ["window", "window"]
    events = read_events(study.path / "sessions" / "sim-001" / "events.jsonl")
    assert {"click", "key"} <= {event["event"] for event in events}


def test_a_session_from_the_dialog_through_a_kill_to_the_closing_page(devices, new_study):
    study = new_study()
    with visit(devices, study, "--list", "2") as person:
        person.wait_until_blue(page_buttons(2)[-1])
        person.point_at(SOUND_CHECK)
        person.keys("p", "1", "Return")
        environment = person.wait("opened")["environment"]
        folder = study.session("p1")
        screens = screens_of(study, folder)
        for screen in screens[:2]:
            person.wait("shown")
            person.take(screen)
        person.wait("shown")
        with pytest.raises(YokedError, match="running in another window"):
            api.run(study.path, "p1")
        person.keys("3", "1")

        person.point_at(page_buttons(1)[0])
        person.button(down=True)  # and held, over the next page's button too
        assert person.wait("done")["response"] == {"age": "31"}
        person.wait("shown")
        person.wait("tick")
        person.button(down=False)
        assert person.wait("tick", "click", "done")["event"] == "tick"
        person.process.kill()
        wait_for(lambda: not folder.running, "the window to follow the killed command")
    assert folder.enrolment.list_number == 2
    assert environment["screen"]["window_pixels"] == [1366, 768]
    assert {"psychopy-lib", "yoked", "python"} <= environment["software"].keys()
    assert environment["sound"]["device"]

    last = skip_to(study, folder, lambda screen: screen == screens[-1])
    with visit(devices, study, "--participant", "p1") as person:
        person.go_on()
        assert person.wait("shown")["screen"] == last.key
        person.keys("Escape")
        person.wait("paused")
        person.go_on(buttons=2)
        person.wait("shown")
        assert person.take(last, choice=2)["response"] == last.step.options[1]
        person.go_on()
        assert (person.output(), person.process.returncode) == ("p1 has finished.\n", 0)
    assert folder.read_record().screens[last.key].rt_s is None
    with pytest.raises(YokedError, match="already finished"):
        api.run(study.path, "p1")


def test_three_pictures_and_three_words_a_screen_on_a_4_by_3_display(devices, new_study):
    from yoked_humanexp.app.devices.virtual import virtual_screen

    study = new_study()
    steps = [
        step("study", (0, 1, 2), (2, 0, 1), isi_s=0.1),
        step("IR", (2, 0, 1), (1,), 1, keys=tuple("abc")),
    ]
    folder = enrol_on(study, [step("page", text="Hello."), *steps])
    learning = skip_to(study, folder, "study")
    with virtual_screen(1024, 768) as screen, visit(devices | screen, study, "--participant", "p1") as person:
        person.wait_until_blue(page_buttons(1)[0])
        moved = (study.path / "stimuli").rename(study.path / "moved")  # no screen reads a file
        person.go_on()
        person.wait("shown")
        person.take(learning)
        person.wait("shown")

        other = person.take_focus()
        assert person.wait("paused")["by"] == "focus"
        other.destroy()
        person.go_on()
        person.wait("shown")

        boxes = places(steps[1])
        person.listen(boxes["play"])
        shot = np.asarray(person.screenshot(), int)
        for number, option in enumerate(steps[1].options, 1):
            left, top, side, _ = Viewport((1024, 768), (1024, 768)).pixel_box(boxes[f"choose {number}"])
            drawn = shot[top + side // 8 :: side // 4, left + side // 8 :: side // 4][:4, :4]
            assert abs(drawn - np.asarray(Image.open(moved / f"{option}.png"))[8::16, 8::16]).max() <= 3
        person.keys("c")
        assert person.wait("done")["response"] == "i1-0"
        person.go_on()
        assert "has finished" in person.output()
    listens = folder.read_record().screens["1/exposure/1"].listens
    assert [listen.stimulus for listen in listens] == list(steps[0].audio)


def test_closing_the_window_stops_the_session_and_keeps_its_place(devices, new_study):
    study = new_study()
    with visit(devices, study, "--participant", "p1") as person:
        person.wait("shown")
        person.close_window()
        assert person.wait("paused")["by"] == "close"
        assert "stopped early" in person.output()
    assert study.standing(study.session("p1")) == "unfinished"


def test_check_tries_screen_sound_mouse_and_pointer(devices, new_study):
    study = new_study()
    with Visitor(devices, ["check", study.path]) as person:
        wait_for(lambda: person.is_drawn(checkup.PLAY), "the injected events to end", every_s=0.2)
        for box in checkup.CORNERS:
            person.click(box)
            person.wait_until_blue(box)
            time.sleep(0.1)
            person.nudge()
        person.click(checkup.PLAY)
        person.wait_until_blue(checkup.ANSWERS[-1])
        person.click(checkup.ANSWERS[-1])
        output = person.output()
    for line in ("Screen: 1366 x 768", "Mouse", "Events: 240 injected clicks", "Pointer: it is put back"):
        assert f"ok      {line}" in output
    assert "Sound: it played with" in output  # or without: there are gaps on a busy machine
    assert not study.folders()


@pytest.mark.parametrize(
    ("fault", "message"),
    [("sound", "no sound device"), ("device", "no device has that"), ("screen", "No window could be opened")],
)
def test_a_start_that_fails_on_a_device_takes_no_place(devices, new_study, tmp_path, fault, message):
    study, environment = new_study(), os.environ | devices
    if fault == "sound":
        environment["PULSE_SERVER"] = f"unix:{tmp_path / 'absent'}"
    elif fault == "device":
        edit_settings(study, 'sound_device = ""', 'sound_device = "Sennheiser"')
    else:
        del environment["DISPLAY"]
    command = [*YOKED, "run", study.path, "--participant", "p1"]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=120)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, message in line, study.folders()) == (1, True, [])
