"""Machine learners, and the runner that gives them each participant's schedule."""

from machine.perception.encoder import Encoder
from machine.protocol import SAMPLE_RATE, Effort, Exposure, Learner, Percept

__all__ = ["SAMPLE_RATE", "Effort", "Encoder", "Exposure", "Learner", "Percept"]
