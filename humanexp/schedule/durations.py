"""How long the words of a step take."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from yoked_humanexp.schedule.step import Step
from yoked_stimuli.manifest import Stimulus

WordLength = Callable[[str], float]  # from a recording's id to its seconds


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
