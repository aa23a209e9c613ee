"""What an audit asks a researcher to look at or listen to."""

from dataclasses import dataclass
from typing import Literal

from yoked_stimuli.manifest import Stimulus

Fault = Literal[
    "damaged file", "alike objects", "odd backdrop", "alike words", "odd recording", "loudness", "silence"
]


@dataclass(frozen=True)
class Flag:
    fault: Fault
    message: str  # it may name a speaker and the lab's own file
    stimuli: tuple[Stimulus, ...]  # the suspects
    compare: tuple[Stimulus, ...] = ()  # what to hold them against
    finding: str = ""  # of one recording: the message without its name, for a page that may be passed on


def flag_recording(
    fault: Fault, recording: Stimulus, finding: str, compare: tuple[Stimulus, ...] = ()
) -> Flag:
    by = f" by {recording.speaker}" if recording.speaker else ""
    message = f"'{item_name(recording)}'{by} ({recording.original or recording.file}) {finding}."
    return Flag(fault, message, (recording,), compare, finding)


@dataclass(frozen=True)
class Neighbours:
    """Two objects or two words that are each other's near match, with the measure's value."""

    first: Stimulus
    second: Stimulus
    value: float


def item_name(stimulus: Stimulus) -> str:
    """The item's name; a user's item may have the same one as a practice item."""
    return f"{stimulus.name} (practice)" if stimulus.practice else stimulus.name


def by_item(stimuli: list[Stimulus]) -> dict[str, list[Stimulus]]:
    items: dict[str, list[Stimulus]] = {}
    for stimulus in stimuli:
        items.setdefault(item_name(stimulus), []).append(stimulus)
    return items
