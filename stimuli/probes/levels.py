"""A probe's name and levels, as a user writes them."""

from collections.abc import Iterable
from dataclasses import replace

from yoked_core.errors import YokedError, did_you_mean
from yoked_core.table_cells import parse_number
from yoked_stimuli.manifest import Stimulus, stored_file
from yoked_stimuli.probes.catalogue import PROBES
from yoked_stimuli.probes.probe import Probe

MAX_LEVELS = 20

Levels = tuple[float, ...]


def parse_probe(text: str) -> tuple[str, Levels]:
    """The name and the levels, easiest first, of a probe that is written as on the command line.

    >>> parse_probe("noise=-10,0,10")
    ('noise', (10.0, 0.0, -10.0))
    >>> parse_probe("occlude=50%,0.75")
    ('occlude', (0.5, 0.75))
    """
    name, _, written = text.partition("=")
    probe = _named(name)
    levels = []
    for level in map(str.strip, written.split(",")) if written.strip() else ():
        percent = probe.most == 1 and level.endswith("%")
        try:
            levels.append(parse_number(level[:-1].strip()) / 100 if percent else parse_number(level))
        except ValueError:
            raise _refusal(probe, f"has the level '{level}', which is not a number") from None
    return check_probe(probe.name, levels)


def check_probe(name: str, levels: Iterable[float]) -> tuple[str, Levels]:
    """The name in lower case and the levels easiest first, or a refusal that says what is wrong with them."""
    probe = _named(name)
    checked: list[float] = []
    for level in levels:
        if len(checked) == MAX_LEVELS:
            raise _refusal(probe, f"has over {MAX_LEVELS} levels")
        if fault := _fault(probe, level, checked):
            raise _refusal(probe, f"has the level {level_text(level)}, {fault}")
        checked.append(float(level_text(level)))
    if not checked:
        raise _refusal(probe, "has no levels")
    return probe.name, tuple(sorted(checked, reverse=probe.harder == "lower"))


def level_text(level: float) -> str:
    """The level as the label `probe_level` spells it, such as -10 or 0.25."""
    return f"{round(level, 4) + 0.0:g}"  # adding 0.0 turns -0.0 into 0.0


def probed_id(source: str, name: str, level: float) -> str:
    """The id of the degraded copy of the stimulus whose id is `source`, such as audio-dax-01-noise-m10."""
    return f"{source}-{name}-{level_text(level).replace('-', 'm').replace('.', 'p')}"


def probed_row(source: Stimulus, name: str, level: float) -> Stimulus:
    """The manifest's row for a degraded copy, which has no hash until it is made."""
    identifier = probed_id(source.stimulus, name, level)
    return replace(
        source,
        stimulus=identifier,
        sha256="",
        file=stored_file(source.kind, identifier),
        probe=name,
        probe_level=level_text(level),
        source=source.stimulus,
    )


def _named(name: str) -> Probe:
    folded = name.strip().casefold()
    if folded not in PROBES:
        raise YokedError(
            f"There is no probe '{name.strip()}'. {did_you_mean(folded, PROBES)} "
            "Write a probe as NAME=LEVEL,LEVEL, such as noise=10,0,-10."
        )
    return PROBES[folded]


def _fault(probe: Probe, level: float, earlier: list[float]) -> str:
    if round(level, 4) == probe.neutral:
        return "which changes nothing. Leave it out, as there are always clean trials"
    if not probe.least <= level <= probe.most:
        return f"and its levels go from {probe.least:g} to {probe.most:g} ({probe.unit})"
    if probe.whole and level != int(level):
        return f"and {probe.unit} come in whole numbers"
    return "and has it twice" if float(level_text(level)) in earlier else ""


def _refusal(probe: Probe, fault: str) -> YokedError:
    return YokedError(f"The probe {probe.name} {fault}. Write, for example, {probe.name}={probe.example}.")
