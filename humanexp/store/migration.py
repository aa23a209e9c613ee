"""The one place that knows format 1. Its files are read as format 2, and never rewritten by reading."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from yoked_core.atomic import write_text
from yoked_core.errors import YokedError
from yoked_core.stored import Stored, digest
from yoked_core.text import read_text
from yoked_humanexp.design.lists import Lists
from yoked_humanexp.design.plan import Item, Plan
from yoked_humanexp.schedule.labels import derive_labels
from yoked_humanexp.schedule.step import Schedule
from yoked_humanexp.settings.design import Design
from yoked_humanexp.settings.file import FORMAT
from yoked_humanexp.settings.section import read_toml
from yoked_humanexp.store.decisions import WHOLE_SESSION, Decision, Decisions, LogMark
from yoked_humanexp.store.session_files import EVENTS, has, read_plain
from yoked_stimuli.manifest import Stimulus

_FORMAT_LINE = re.compile(r"""^[ \t]*["']?format["']?[ \t]*=[ \t]*[^\s#]+""", re.MULTILINE)
_EXCLUSION = "exclusion.json"
_EARLIER = "format1-"  # starts the id of a decision that was an exclusion.json
_BY_MERGE = "a second continuation of the session "

_TABLES = (
    "trials exposures effort held_out participants interruptions runs accuracy participant_accuracy "
    "held_out_accuracy by_exposure summary conclusions tests models consistency items conditions codebook"
)
_FIGURES = "accuracy generalisation participants parity listens dwell consistency items conditions"
_OUTPUTS = {
    "report": (
        "report.html",
        *(f"tables/{name}.csv" for name in _TABLES.split()),
        *(f"figures/{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")),
    ),
    "power": ("power.txt", "power.csv", "power.png", "power.pdf"),
}
_SIGNS = {"report.html": b"color: #1c2430; max-width: 62rem", "power.txt": b"Participants needed for"}
_HIDDEN_DRAFT = re.compile(r"\.draft-\w{8}|\.power\.[0-9a-f]{8}\.part")


class _Exclusion(Stored):
    reason: str  # empty once undone
    at: float


class _Lists(Stored):
    design: Design
    design_hash: str
    stimuli_hash: str
    pairs_hash: str
    items: tuple[Item, ...]
    lists: tuple[Plan, ...]


def mark_format(settings: Path) -> None:
    """Put the current format in study.toml, so that an earlier Yoked refuses the study."""
    stated = read_toml(settings).get("format")
    if stated != FORMAT:
        text, line = read_text(settings), f"format = {FORMAT}"
        write_text(settings, _FORMAT_LINE.sub(line, text, 1) if stated else f"{line}\n{text}")


def read_lists(path: Path) -> Lists:
    """Format 1 stored the builder's plans, where format 2 stores steps."""
    with suppress(YokedError):
        return Lists.read(path)
    old = _Lists.read(path)
    return Lists(**{**dict(old), "lists": tuple(plan.shared_list() for plan in old.lists)})


def read_schedule(path: Path) -> Schedule:
    """A step's id is the key that format 1 gave its screen, so the logs need no change."""
    with suppress(YokedError):
        return Schedule.read(path)
    return Plan.read(path).schedule()


def upgrade_run(run: Any) -> Any:
    """Format 1 stored a learner's answers by their place in each block, where format 2 has step ids."""
    if not isinstance(run, dict) or "blocks" not in run:
        return run
    blocks = list(enumerate(run["blocks"], 1))

    def keyed(name: str, kind: str) -> dict[str, Any]:
        return {f"{b}/{kind}/{n}": each for b, block in blocks for n, each in enumerate(block[name], 1)}

    return run | {
        "answers": keyed("answers", "trial"),
        "effort": keyed("effort", "exposure"),
        "held_out": [{"block": b, **each} for b, block in blocks for each in block["held_out"]],
    }


def earlier_list_hash(schedule: Schedule, stimuli: Mapping[str, Stimulus]) -> str:
    """The hash by which format 1 tied a learner's run to a list that nobody had taken."""
    blocks = []
    labelled = zip(schedule.steps, derive_labels(schedule.steps, stimuli), strict=True)
    for number, steps in groupby(labelled, lambda pair: pair[0].block):
        block: dict[str, Any] = {"number": number, "exposures": [], "trials": []}
        for step, labels in steps:
            if step.options:
                block["trials"].append(
                    {name: labels[name] for name in ("item", "query")}
                    | {"task": step.task, "stimulus": step.query[0]}
                    | {"options": step.options, "answer": step.answer}
                )
            elif "exposure" in labels:
                block["shots"] = labels["shots"]
                block["exposures"].append(
                    {"item": labels["item"], "cycle": labels["exposure"]}
                    | {"image": step.images[0], "audio": step.audio[0]}
                )
        blocks.append(block)
    return digest({"list_number": schedule.list_number, "practice": blocks[0], "blocks": blocks[1:]})


def with_earlier_exclusions(decisions: Decisions, folders: Sequence[Path]) -> Decisions:
    """Format 1 kept one exclusion.json a folder, with only a time to tell which exclusions an undo follows.

    Its merges also excluded one of two copies that had diverged, which was a choice between the copies and no
    decision about the person.
    """
    made, unreadable = {each.id: each for each in decisions.made}, [*decisions.unreadable]
    for path in (folder / _EXCLUSION for folder in folders if has(folder, _EXCLUSION)):
        try:
            old = _Exclusion.read(path)
        except YokedError:
            unreadable.append(path)
            continue
        id_ = _EARLIER + digest([old.reason, old.at])[:16]
        if old.reason.startswith(_BY_MERGE):
            mark = LogMark.of(read_plain(path.with_name(EVENTS)))
            made.setdefault(id_, Decision(id=id_, kind="pass over", log=mark, at=old.at))
        else:
            made[id_] = Decision(
                id=id_,
                kind="exclude" if old.reason else "undo",
                text=old.reason,
                steps=(WHOLE_SESSION,),
                at=old.at,
            )
    earlier = [each for each in made.values() if each.id.startswith(_EARLIER)]
    for undo in (each for each in earlier if each.kind == "undo"):
        before = tuple(sorted(each.id for each in earlier if each.at < undo.at))
        made[undo.id] = undo.model_copy(update={"replaces": before})
    return Decisions([*made.values()], unreadable)


def was_spare_copy(folder: Path) -> bool:
    """Format 1's tables and runs name a session after the copy that its merge did not exclude."""
    with suppress(YokedError):
        return _Exclusion.read(folder / _EXCLUSION).reason.startswith(_BY_MERGE)
    return False


def earlier_outputs(folder: Path, *, page_needed: bool = True) -> tuple[str, ...]:
    """Format 1 kept no record of what `report` and `power` wrote, so it is known by its names and its page.

    Without `page_needed`, the folder's name is enough when the page has gone.
    """
    for name, (page, *rest) in _OUTPUTS.items():
        if (folder / page).is_file():
            if _SIGNS[page] in (folder / page).read_bytes():
                return (page, *rest)
        elif not page_needed and folder.name == name:
            return tuple(rest)
    return ()


def earlier_drafts(study: Path) -> list[Path]:
    """What a killed `report` or `power` left hidden."""
    hidden = (*study.glob(".*"), *(study / "report").glob(".*"))
    return [path for path in hidden if _HIDDEN_DRAFT.fullmatch(path.name)]
