"""How unlike two stimuli are. A distance depends on those two alone, so it cannot look ahead."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from yoked_core.vectors import unit
from yoked_machine.learners.episodic.alignment import warped_cost
from yoked_machine.protocol import Percept
from yoked_stimuli.measures.stretching import stretch

_STEPS = 24  # every recording is stretched to this length before two are aligned


@dataclass(frozen=True)
class _Trace:
    digest: bytes  # of the features: two stimuli with equal features are one stimulus
    steps: np.ndarray  # (steps, width), each of length one; a picture has one step
    distances: dict[bytes, float] = field(default_factory=dict)


_traces: WeakKeyDictionary[Percept, _Trace] = WeakKeyDictionary()
_by_digest: WeakValueDictionary[bytes, _Trace] = WeakValueDictionary()  # so that people share distances


def feature_digest(percept: Percept) -> bytes:
    return _trace(percept).digest


def distances(percept: Percept, others: Sequence[Percept]) -> list[float]:
    """One minus the cosine of two pictures' features, or of two recordings' along their best alignment."""
    trace, traces = _trace(percept), [_trace(other) for other in others]
    if new := [other for other in traces if other.digest not in trace.distances]:
        costs = warped_cost(1 - np.stack([other.steps for other in new]) @ trace.steps.T)
        for other, cost in zip(new, costs.tolist(), strict=True):
            # Rounded, since its last digits depend on which of the two was asked about first.
            trace.distances[other.digest] = other.distances[trace.digest] = round(max(cost, 0.0), 6)
    return [trace.distances[other.digest] for other in traces]


def _trace(percept: Percept) -> _Trace:
    if percept not in _traces:
        features = percept.features[percept.kind]
        digest = hashlib.sha256(percept.kind.encode() + features.tobytes()).digest()
        if (trace := _by_digest.get(digest)) is None:
            steps = features.astype(float)
            steps = stretch(steps, _STEPS) if percept.kind == "audio" else steps[None]
            trace = _by_digest[digest] = _Trace(digest, unit(steps), {digest: 0.0})
        _traces[percept] = trace
    return _traces[percept]
