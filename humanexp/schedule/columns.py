"""The columns of the steps table, and what the text in each one means."""

import re
from collections.abc import Callable
from typing import Any

from yoked_core.table_cells import is_missing, parse_flag, parse_number, parse_whole
from yoked_humanexp.settings.steps import StepSettings

LIST, PARTICIPANT = "list", "participant"
EVERY = "*"  # under `list` or `group`, a row that all of them share
CONTENT = ("task", "images", "audio", "answer", "block", "visit", "phase", "text")
RESPONSE = ("response", "rt_s", "dwell_s", "listens", "rating", "correct")
SETTINGS = tuple(StepSettings.model_fields)
NAMED = (PARTICIPANT, LIST, *CONTENT, *RESPONSE, *SETTINGS)  # in the order in which they are written

MAX_ROWS = 2_000_000
MAX_STEPS = 10_000  # in one sequence
MAX_LISTS = 1_000
MAX_PEOPLE = 20_000  # in one import

_SPREAD = re.compile(r"(?:(images?)|audios?)_?([0-9]*)")
_NO_LABEL = frozenset({"", "NA", "NaN", "nan", "<NA>", "null", "undefined"})  # "none" can be a condition


def stimulus_columns(names: list[str]) -> dict[str, list[str]]:
    """The columns that make up `images` and `audio`, such as image1, image2 and image10, in that order."""
    found = sorted((int(m[2] or 0), m[0], m[1]) for m in map(_SPREAD.fullmatch, names) if m)
    return {
        "images": [name for _, name, is_image in found if is_image],
        "audio": [name for _, name, is_image in found if not is_image],
    }


def is_reserved(name: str) -> bool:
    """Whether a column of this folded name means something other than a label."""
    return name in NAMED or bool(_SPREAD.fullmatch(name))


def is_empty(cell: str) -> bool:
    """A spreadsheet's error, such as #N/A, is not empty: taking it so would change the step in silence."""
    return is_missing(cell) and not cell.startswith("#")


def label_value(cell: str) -> str:
    """Empty for a cell in which R, pandas or jsPsych wrote "no value"."""
    return "" if cell in _NO_LABEL else cell


def number_in(column: str, cell: str, least: float, *, whole: bool = False) -> Any:
    """None for an empty cell. Raises ValueError with a sentence."""
    if is_empty(cell):
        return None
    try:
        number = parse_whole(cell) if whole else parse_number(cell)
    except ValueError:
        number = None
    if number is None or number < least:
        wanted = "a whole number" if whole else "a number"
        raise ValueError(f"{column} is '{cell}'. Write {wanted} from {least:g} up, or leave the cell empty.")
    return number


def setting_value(name: str, cell: str) -> Any:
    """A cell as study.toml would have that setting, or None if it is empty. Raises ValueError."""
    default = StepSettings.model_fields[name].default
    if not label_value(cell) or (is_empty(cell) and not isinstance(default, str | tuple)):
        return None
    if isinstance(default, str):
        return cell.casefold()
    if isinstance(default, tuple) and not default:
        return () if cell.casefold() == "none" else tuple(re.findall(r"[^;,\s]+", cell.casefold()))
    parse: Callable[[str], Any]
    if isinstance(default, bool):
        parse, wanted = parse_flag, "yes or no"
    elif isinstance(default, tuple):
        parse, wanted = _parse_range, "a number, or two such as 0.4;0.8"
    else:
        parse, wanted = parse_number, "a number"
    try:
        return parse(cell)
    except ValueError:
        raise ValueError(f"{name} is '{cell}'. Write {wanted}.") from None


def _parse_range(cell: str) -> tuple[float, float]:
    first, *rest = (parse_number(part) for part in re.split(r"\s*(?:;|-|–|to)\s*", cell, maxsplit=1))
    return first, rest[0] if rest else first
