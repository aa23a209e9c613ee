"""What the speech audit reports, and the limits at which it raises a flag."""

from dataclasses import dataclass
from typing import Literal

ALIKE_BELOW = 1.1  # distance between two words, over the distance within them
MISMATCH_ABOVE = 0.95  # a recording's distance from its word, over its distance from other words
MISMATCH_MARGIN = 0.28  # or this much over the set's median, which is the tighter limit in a clean set
OTHER_WORD_ABOVE = 1.25  # its distance from its word, over its distance from the nearest other word
STEADY_BELOW = 0.25  # how much its spectrum moves, over the set's median
LENGTH_FACTOR = 1.8  # its length, over or under what its word and its speaker's pace predict


@dataclass(frozen=True)
class WordPair:
    first: str
    second: str
    separation: float  # 1 means as alike as two recordings of one word

    @property
    def alike(self) -> bool:
        return self.separation < ALIKE_BELOW


@dataclass(frozen=True)
class RecordingCheck:
    """How well one recording matches its word's others. Ratios are NaN where there is nothing to compare."""

    mismatch: float  # 0 for a copy of the others, 1 for no nearer to them than to any word
    competitor: str  # the other word that it is nearest
    competitor_ratio: float  # over 1 where it is nearer that word than its own
    length_ratio: float
    movement: float
    mismatch_limit: float

    @property
    def fault(self) -> Literal["steady", "other word", "unlike", "long", "short"] | None:
        if self.movement < STEADY_BELOW:  # hiss can pass for a word that is rich in fricatives
            return "steady"
        if self.competitor_ratio > OTHER_WORD_ABOVE:
            return "other word"
        if self.mismatch > self.mismatch_limit:
            return "unlike"
        if self.length_ratio > LENGTH_FACTOR:
            return "long"
        return "short" if self.length_ratio < 1 / LENGTH_FACTOR else None

    @property
    def reason(self) -> str:
        """What is wrong, to follow the recording's name in a sentence; empty if nothing is."""
        return {
            "steady": "is a steady noise or tone, not speech",
            "other word": f"sounds more like '{self.competitor}' than like its own word",
            "unlike": "does not match its word's other recordings",
            "long": f"lasts {self.length_ratio:.1f} times as long as its word's other recordings",
            "short": f"lasts only {self.length_ratio:.1f} of the time of its word's other recordings",
            None: "",
        }[self.fault]


@dataclass(frozen=True)
class SpeechAudit:
    pairs: list[WordPair]  # each word with its nearest few, the most alike first
    checks: list[RecordingCheck]  # one for each utterance, in their order

    @property
    def alike(self) -> list[WordPair]:
        return [pair for pair in self.pairs if pair.alike]

    @property
    def odd(self) -> list[int]:
        """The places of the recordings that have a fault."""
        return [index for index, check in enumerate(self.checks) if check.fault]
