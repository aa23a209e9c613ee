"""Whether recordings are sorted by word or by speaker, judged from their sound."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from yoked_core.errors import YokedError
from yoked_core.vectors import unit
from yoked_stimuli.audio import load_audio
from yoked_stimuli.measures.warping import cepstra, warped_distances

_SAMPLED = (4, 6)  # rows and columns
_RATE = 16000


def sorted_by_speaker(grid: Mapping[tuple[str, str], Path]) -> bool:
    """Whether the keys of `grid` are (speaker, word) and not (word, speaker). In doubt they are not.

    With each recording's mean spectrum taken out, which holds its voice and microphone, two speakers'
    one word is nearer than one speaker's two words.
    """
    chosen = [
        list(dict.fromkeys(labels))[:most]
        for labels, most in zip(zip(*grid, strict=True), _SAMPLED, strict=True)
    ]
    keys = [key for key in grid if key[0] in chosen[0] and key[1] in chosen[1]]
    try:
        features = np.stack([cepstra(load_audio(grid[key], _RATE), _RATE)[0] for key in keys])
    except YokedError:  # the import goes on to name the file
        return False
    features -= features.mean(axis=1, keepdims=True)
    features /= features.std(axis=(0, 1)) + 1e-6
    features = unit(features)
    means = []
    for side in (0, 1):
        pairs = [(a, b) for a, b in combinations(range(len(keys)), 2) if keys[a][side] == keys[b][side]]
        if not pairs:
            return False
        means.append(warped_distances(features, *np.array(pairs).T).mean())
    return bool(means[1] < means[0])
