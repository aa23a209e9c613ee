"""What the speech audit finds, and how its time grows: `python benchmarks/speech_audit.py [AUDIO]`.

AUDIO is anything that `--audio` reads; the default is the built-in set.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from yoked_stimuli import builtin
from yoked_stimuli.audio import load_audio
from yoked_stimuli.importing.layouts import find_audio
from yoked_stimuli.measures.speech import audit_speech, describe

RATE = 16000
PLANTED = 20


def main(folders: list[Path]) -> None:
    sources = [source for folder in folders for source in find_audio(folder)]
    sounds = [load_audio(source.path, RATE) for source in sources]
    heard = [describe(one.name, one.speaker, sound, RATE) for one, sound in zip(sources, sounds, strict=True)]
    audit = audit_speech(heard)
    print(f"{len(audit.odd)} of {len(heard)} recordings and {len(audit.alike)} pairs of words flagged")
    print(f"nearest words: {audit.pairs[0]}")
    rng = np.random.default_rng(0)

    def other_word(row: int) -> np.ndarray:
        own = heard[row]
        rows = [n for n, one in enumerate(heard) if one.speaker == own.speaker and one.word != own.word]
        return sounds[rng.choice(rows)]

    faults: dict[str, Callable[[int], np.ndarray]] = {
        "another word": other_word,
        "noise": lambda row: rng.normal(0, 0.05, len(sounds[row])),
        "backwards": lambda row: sounds[row][::-1],
        "first half only": lambda row: sounds[row][: len(sounds[row]) // 2],
        "said twice": lambda row: np.tile(sounds[row], 2),
    }
    for name, spoil in faults.items():
        rows, planted = rng.choice(len(heard), PLANTED, replace=False).tolist(), list(heard)
        for row in rows:
            planted[row] = describe(heard[row].word, heard[row].speaker, spoil(row), RATE)
        print(f"{name}: {len(set(rows) & set(audit_speech(planted).odd))} of {PLANTED} found")
    for copies in (1, 10):
        many = [replace(one, word=f"{one.word} {n}") for n in range(copies) for one in heard]
        start = time.process_time()
        audit_speech(many)
        print(f"{len(many)} recordings: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or [builtin.WORDS, builtin.PRACTICE_WORDS])
