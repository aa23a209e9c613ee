"""How long a step is likely to take, for planning a session."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from yoked_humanexp.schedule.step import Step
from yoked_stimuli.manifest import Stimulus

WordLength = Callable[[str], float]  # from a recording's id to its seconds

CLICK_S = 0.7  # to reach a button and press it
LISTENS = 2  # to each word that is studied by clicking
LOOK_S = 1.5  # at a step that is self-paced
OPTION_S = 0.15  # more for each option
WORDS_PER_S = 3.5  # in reading a page


def word_lengths(folder: Path, stimuli: Mapping[str, Stimulus]) -> WordLength:
    """`folder` is a study's stimuli folder."""
    import soundfile

    return cache(lambda word: soundfile.info(folder / stimuli[word].file).duration)


def words_s(step: Step, word_s: WordLength) -> float:
    """From the start of a step's first word to the end of its last."""
    return sum(map(word_s, step.audio)) + step.settings.isi_s * max(0, len(step.audio) - 1)


def speech_s(step: Step, word_s: WordLength) -> float:
    """From the start of a step to the end of its last word, if they play by themselves."""
    return step.settings.onset_s + words_s(step, word_s) if step.audio else 0


def runs_over(step: Step, word_s: WordLength) -> bool:
    """A timed study step waits for its words to end, and so may last longer than it says."""
    timed = step.kind == "exposure" and step.settings.play == "auto" and step.settings.duration_s > 0
    return timed and speech_s(step, word_s) > step.settings.duration_s


def expected_s(step: Step, word_s: WordLength) -> float:
    """With the rating, the feedback and the blank that follow it."""
    settings = step.settings
    if step.kind == "page":
        return settings.duration_s or LOOK_S + len(step.text.split()) / WORDS_PER_S
    if settings.play == "auto":
        hearing_s = speech_s(step, word_s)
    else:  # on average the right word is found halfway through the options
        plays = LISTENS if step.kind == "exposure" else 0.5 if step.audio == step.options else 1
        hearing_s = plays * sum(word_s(word) + CLICK_S for word in step.audio)
    self_paced_s = hearing_s + LOOK_S + OPTION_S * len(step.options)
    if step.kind == "exposure":
        fixed_s = max(settings.duration_s, hearing_s * (settings.play == "auto"))
        return (fixed_s if settings.duration_s else self_paced_s) + sum(settings.iti_s) / 2
    after_s = settings.feedback_s * (settings.feedback != "none") + LOOK_S * bool(settings.confidence)
    return min(self_paced_s, settings.duration_s or self_paced_s) + after_s + sum(settings.iti_s) / 2
