"""Each step setting, as a person meets it. Each word here is a tone of 0.1 s."""

import numpy as np
import pytest

from tests.humanexp.session.designs import step
from yoked_humanexp.view.widgets import Button, Label, Picture, Play, Symbol

AUTO = {"play": "auto", "onset_s": 0.3, "isi_s": 0.25}
LAST = step("study", (0,), (0,))


def near(seconds):
    return pytest.approx(seconds, abs=0.011)


def test_words_play_by_themselves_on_the_sample_and_a_fixed_time_takes_no_click(rehearse):
    def person(app):
        assert [picture.stimulus for picture in app.showing(Picture)] == ["i0-0", "i1-0", "i2-0"]
        assert not app.showing(Play | Button)
        yield from app.wait(2.1)
        gap = np.zeros(12000)
        words = [app.media.sound(f"a{n}-0-0") for n in (2, 0, 1)]
        whole = np.concatenate([words[0], gap, words[1], gap, words[2]])
        assert np.array_equal(app.take_sound(), np.trim_zeros(whole))

    app = rehearse(step("study", (0, 1, 2), (2, 0, 1), duration_s=2, **AUTO), LAST)
    screen = app.run(person, "study").screens["1/exposure/1"]
    assert [listen.t for listen in screen.listens] == pytest.approx([0.3, 0.65, 1.0], abs=0.0002)
    assert (screen.done, screen.timed_out, screen.dwell_s) == (True, False, near(2))


def test_a_fixed_time_never_cuts_the_words_short_and_the_real_time_is_logged(rehearse):
    app = rehearse(step("study", (0, 1), (0, 1), duration_s=0.5, **AUTO), LAST)
    screen = app.run(lambda app: app.wait(1), "study").screens["1/exposure/1"]
    assert (screen.listen_count, screen.dwell_s) == (2, near(0.755))


def test_one_play_button_says_every_word_and_next_waits_for_the_last(rehearse):
    def person(app):
        yield from app.listen()
        assert app.control("next").state == "disabled"
        yield from app.wait(0.6)
        yield from app.click("next")

    screen = rehearse(step("study", (0, 1), (1, 0)), LAST).run(person, "study").screens["1/exposure/1"]
    assert (screen.done, [listen.stimulus for listen in screen.listens]) == (True, ["a1-0-0", "a0-0-0"])


def test_a_picture_with_no_word_needs_no_listen_and_shows_its_caption(rehearse):
    def person(app):
        assert "Look at this one!" in app.text
        yield from app.click("next")

    app = rehearse(step("study", (0,), text="Look at this one!"), LAST)
    assert app.run(person, "study").screens["1/exposure/1"].listen_count == 0


@pytest.mark.parametrize("iti_s", [0, 0.8, (0.3, 0.9)])
def test_the_blank_lasts_as_long_as_asked_and_holds_the_cross(rehearse, iti_s):
    crosses = []

    def person(app):
        for _ in range(400):
            crosses.append(any(symbol.shape == "fixation" for symbol in app.showing(Symbol)))
            yield

    app = rehearse(
        *[step("study", (n,), duration_s=0.2, iti_s=iti_s, fixation=True) for n in (0, 1, 2)], LAST
    )
    app.run(person, "study")
    blanks = np.diff([event["at"] for event in app.events("shown")]) - 0.2
    low, high = iti_s if isinstance(iti_s, tuple) else (iti_s, iti_s)
    assert len(blanks) == 3
    assert all(low - 0.001 <= blank <= high + 0.025 for blank in blanks)
    assert (np.ptp(blanks) > 0.03) == (low < high)
    assert sum(crosses) * 0.01 == pytest.approx(sum(blanks), abs=0.04)


def test_a_key_answers_from_the_words_onset_and_is_timed_from_there(rehearse):
    def person(app):
        yield from app.key("j")  # before the word
        yield from app.wait(0.34)
        yield from app.key("k")
        yield from app.key("f")

    app = rehearse(step("match", (0,), (1,), "no", keys=("F", "j"), **AUTO), LAST)
    screen = app.run(person, "match").screens["1/trial/1"]
    assert screen.response == "yes"
    assert (screen.rt_s, screen.rt_word_s) == (near(0.365), near(0.065))
    assert [event["key"] for event in app.events("key")] == ["j", "k", "f"]


def test_with_keys_the_space_bar_plays_and_goes_on(rehearse):
    def person(app):
        for _ in range(2):
            yield from app.key("space")
            yield from app.wait(0.2)

    app = rehearse(step("study", (0,), (0,), keys=("f", "j")), LAST)
    screen = app.run(person, "study").screens["1/exposure/1"]
    assert (screen.done, screen.listen_count) == (True, 1)


@pytest.mark.parametrize(
    ("feedback", "choice", "verdict", "pictures", "marked"),
    [
        ("verify", 2, "Right", 3, "i1-0"),
        ("verify", 1, "Wrong", 3, "i0-0"),
        ("correct", 1, "Wrong", 1, "i1-0"),
        ("correct", None, "Too slow", 1, "i1-0"),
    ],
)
def test_feedback_gives_away_the_answer_only_if_asked(rehearse, feedback, choice, verdict, pictures, marked):
    def person(app):
        yield from app.wait(0.9)
        if choice:
            yield from app.click(f"choose {choice}")
        yield from app.wait(0.2)
        assert verdict in app.text
        assert len(app.showing(Picture)) == pictures
        assert [picture.stimulus for picture in app.showing(Picture) if picture.selected] == [marked]
        yield from app.wait(1)

    trial = step("IR", (0, 1, 2), (1,), 1, feedback=feedback, feedback_s=0.7, duration_s=1, **AUTO)
    record = rehearse(trial, LAST).run(person, "IR")
    assert record.screens["1/trial/1"].timed_out == (choice is None)
    assert record.screens["1/trial/1/feedback"].dwell_s == near(0.705)


def test_feedback_says_an_answer_that_is_a_word_and_that_is_no_listen_of_the_trial(rehearse):
    def person(app):
        yield from app.listen("play 1")
        app.take_sound()
        yield from app.click("choose 1")
        yield from app.wait(0.5)
        assert np.array_equal(app.take_sound(), app.word("a1-0-0"))

    app = rehearse(step("AR", (1,), (0, 1), 1, feedback="correct"), LAST)
    assert app.run(person, "AR").screens["1/trial/1"].listen_count == 1


def test_a_rating_comes_before_feedback_with_the_stimuli_gone_and_not_after_a_time_out(rehearse):
    def person(app):
        yield from app.wait(0.5)
        yield from app.click("choose 1")
        assert "How sure" in app.text
        assert not app.showing(Picture)
        yield from app.key("6")
        yield from app.key("4")
        assert "Right" in app.text
        yield from app.wait(2)

    trial = step("IR", (0, 1), (0,), 0, confidence=5, feedback="verify", feedback_s=0.1, duration_s=1, **AUTO)
    app = rehearse(trial, trial, LAST)
    record = app.run(person, "IR")
    assert (record.confidence("1/trial/1"), record.confidence("1/trial/2")) == (4, None)
    assert record.is_done("1/trial/2/feedback")


def test_a_phase_comes_again_until_its_criterion_is_met(rehearse):
    def person(app):
        for choice in (2, 1, 1, 1):
            yield from app.wait(0.5)
            yield from app.click(f"choose {choice}")
            yield from app.settle()

    trial = step("IR", (0, 1), (0,), 0, phase="drill", criterion=1, **AUTO)
    app = rehearse(trial, trial)
    assert app.run(person, "IR").finished
    done = [(event["screen"], event["left"]) for event in app.events("done")]
    assert done == [("1/trial/1", 1), ("1/trial/2", 2), ("1/trial/1#2", 1), ("1/trial/2#2", 0)]


def test_a_list_that_opens_with_its_own_page_gets_no_other_instructions(rehearse):
    def person(app):
        assert app.text.strip() == "Our own words."
        yield from app.click("continue")
        yield from app.settle()
        assert (app.text.strip(), app.showing(Button)) == ("Rest.", [])
        yield from app.wait(1.5)
        assert app.showing(Picture)

    app = rehearse(step("page", text="Our own words."), step("page", text="Rest.", duration_s=1), LAST)
    assert app.run(person, "page").screens["1/page/2"].dwell_s == near(1.005)


def test_children_get_large_targets_and_nothing_to_read(rehearse):
    def person(app):
        assert all(picture.box.width >= 500 for picture in app.showing(Picture))
        yield from app.listen()
        assert not "".join(widget.text for widget in app.showing(Label | Play))
        yield from app.click("choose 1")
        assert (app.text, [symbol.shape for symbol in app.showing(Symbol)]) == ("", ["tick"])

    rehearse(step("IR", (0, 1), (0,), 0, for_children=True, feedback="verify"), LAST).run(person, "IR")


@pytest.mark.parametrize(
    ("test", "probe", "warning"),
    [
        (("IR", (0, 1), (0,), 0), "noise", "leave the volume as it is"),
        (("IR", (0, 1), (0,), 0), "a lab's own", "leave the volume as it is"),
        (("match", (0,), (0,), "yes"), "noise", "leave the volume as it is"),
        (("match", (0,), (0,), "yes"), "blur", "pictures are changed"),
    ],
)
def test_a_warning_comes_before_a_probe_and_says_what_is_degraded(rehearse, test, probe, warning):
    def person(app):
        assert warning in app.text
        yield

    probed = step(*test, labels={"probe": probe, "probe_level": "0"})
    app = rehearse(step(*test), probed, probed)
    app.run(person, "probe")
    assert [screen.kind for screen in app.session.screens[-4:]] == ["step", "probe", "step", "step"]


def test_a_visit_ends_with_its_own_page_and_the_next_is_no_interruption(rehearse):
    def first(app):
        yield from app.click("next")
        yield from app.settle()
        assert "next visit" in app.text

    def second(app):
        yield from app.listen()
        yield from app.wait(2)  # the sound check has a real word
        yield from app.click("continue")
        yield from app.settle()

    app = rehearse(step("study", (0,)), step("study", (0,), (0,), visit=2, min_gap_h=12))
    before = len(app.run(first, "study").interruptions)
    assert "p1 has finished this visit, and visit 2 is due from" in str(app.reply.visit)
    app.date += 13 * 3600
    record = app.run(second)
    assert (record.is_done("1/volume@2"), len(record.interruptions)) == (True, before)
