import numpy as np

from machine import Effort


class Guesser:
    """Guesses."""

    def __init__(self, seed):
        pass

    def learn(self, exposures):
        return [Effort(exposure.dwell_s, len(exposure.plays)) for exposure in exposures]

    def score(self, query, options):
        return np.random.rand(len(options))
