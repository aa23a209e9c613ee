"""A study's stimuli as one learner gets them: pixels, samples and features, with no id, name or path."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from yoked_core.errors import YokedError
from yoked_humanexp.schedule.durations import word_lengths
from yoked_humanexp.store.stimulus_files import STIMULI
from yoked_humanexp.store.study import Study
from yoked_machine.features.cache import FeatureCache
from yoked_machine.features.inputs import study_input
from yoked_machine.protocol import Percept
from yoked_machine.recipe import Recipe

_KEPT = 1400  # percepts in memory at a time, which is enough for every stimulus of the default design


class Percepts:
    def __init__(self, study: Study, recipe: Recipe, stimuli: Collection[str], device: str) -> None:
        """Checks the files of these stimuli and computes their missing features."""
        if absent := [key for key in stimuli if key not in study.stimuli]:
            raise YokedError(f"{study.path}: stimuli/manifest.csv lacks {absent[0]}. Restore it from a copy.")
        study.check_stimuli(stimuli)
        self._recipe = recipe
        self._inputs = {key: study_input(study.stimuli[key], study.stimulus_path(key)) for key in stimuli}
        self._caches = {name: FeatureCache(extractor, device) for name, extractor in recipe.features.items()}
        for features in self._caches.values():
            features.fill(list(self._inputs.values()))
        self.read = lru_cache(_KEPT)(self._read)
        self.length_s = word_lengths(study.path / STIMULI, study.stimuli)

    def _read(self, stimulus: str) -> Percept:
        source = self._inputs[stimulus]
        features = {
            name: cached.read(source)
            for name, cached in self._caches.items()
            if self._recipe.features[name].kind == source.kind
        }
        return Percept(source.kind, source.read() if self._recipe.needs_data else np.empty(0), features)
