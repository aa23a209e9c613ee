"""What a table's cells mean, however Excel, R, PsychoPy or jsPsych spelt them, and the levels of labels."""

import datetime
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from yoked_core.errors import YokedError
from yoked_core.phrases import listed

FORMULA = re.compile(r"'*[=+\-@\t\r]")

# How R, pandas, jsPsych and databases write "no value". In other cases these could be words, such as "na".
_MARKS = frozenset(r"NA N/A N/a n/a NaN NAN nan <NA> NaT null Null NULL undefined \N []".split())  # noqa: SIM905
_MISSING = frozenset({"", "none", ".", "-", *(mark.casefold() for mark in _MARKS)})
_ERROR = re.compile(r"#(N/[ABD]|NV|[¡¿]?[^\W\da-z][^\sa-z]+[!?])|Err:\d{3}")  # in several languages
_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
# Joiners and marks of direction belong to the spelling of some scripts, but never at the end of a cell.
_INVISIBLE = re.compile(
    r"[\xad\u200b\u2060\u2066-\u2069\ufeff]|^[\s\u200c-\u200f\u202a-\u202e]+|[\u200c-\u200f\u202a-\u202e]+$"
)
_TYPOGRAPHY = str.maketrans("‘’ʼ“”‐‑–−", "'''\"\"----", "\u200c\u200d\u200e\u200f\u202a\u202c")
# Excel saves TRUE and FALSE in its own language.
_TRUE = "1 true t yes y wahr ja vrai oui verdadero verdadeiro vero waar sant sand tosi prawda pravda истина"
_FALSE = "0 false f no n falsch nein faux non falso onwaar falskt falsk usann epätosi fałsz nepravda ложь"
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_NUMBER = re.compile(r"[+−－-]?(\d+([.,．]\d*)?|[.,．]\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DIGITS = str.maketrans("−－,．", "--..")


def visible(text: str) -> str:
    """One spelling for texts that look the same. macOS writes accents apart from their letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _SPACES.sub(" ", text).strip()))
    return text.strip()


def cell_text(value: object) -> str:
    """A value from a CSV file, a workbook or a DataFrame as the trimmed text that a spreadsheet shows."""
    if isinstance(value, str):
        text = visible(value)
        return text[1:] if text.startswith("'") and FORMULA.match(text) else text
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return ";".join(map(cell_text, value))
    return "" if value is None else str(value)


def fold(name: object) -> str:
    """The form in which column names are compared: "Target Type" becomes "target_type"."""
    return "_".join(cell_text(name).casefold().split())


def spelling_key(text: str) -> str:
    """The same for texts that a typist meant to be the same, such as "Ann" and "ann.", or 007 and 7.0."""
    key = " ".join(text.translate(_TYPOGRAPHY).casefold().split())
    return re.sub(r"^0*([0-9]+?)([.,]0+)?$", r"\1", key.rstrip("."))


def is_missing(cell: str) -> bool:
    """Whether a cell says "no value" in any spelling. For a column that can hold words, see `words`."""
    return cell.casefold() in _MISSING


def is_error(cell: str) -> bool:
    """Whether a spreadsheet's formula failed here, as with #N/A."""
    return bool(_ERROR.fullmatch(cell))


def words(cell: str) -> str:
    """The cell, or empty if it is a program's mark for no value. The words "none" and "na" are kept."""
    return "" if cell in _MARKS else cell


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and math.isfinite(float(cell.translate(_DIGITS)))


def parse_number(cell: str) -> float:
    """A finite number with a decimal point or a decimal comma. Raises ValueError for anything else."""
    if not is_number(cell):
        raise ValueError(cell)
    return float(cell.translate(_DIGITS))


def parse_whole(cell: str) -> int:
    """A whole number such as 3, 3.0 or 3,0. Raises ValueError for anything else."""
    number = parse_number(cell)
    if not number.is_integer() or re.fullmatch(r"[1-9]\d{0,2}[.,]000", cell):  # one, or one thousand?
        raise ValueError(cell)
    return int(number)


def parse_flag(cell: str) -> bool:
    """Yes or no, from 1, TRUE, yes, WAHR and the like. Raises ValueError for anything else."""
    flag = _FLAGS.get(re.sub(r"[.,]0+$", "", cell.casefold()))
    if flag is None:
        raise ValueError(cell)
    return flag


def may_be_thousands(cells: Iterable[str]) -> list[str]:
    """The numbers that have a comma or a point, if each could be grouping thousands as in 1,250 or 1.250."""
    marked = [cell for cell in cells if is_number(cell) and re.search("[.,]", cell)]
    return marked if all(map(_THOUSANDS.fullmatch, marked)) else []


def read_levels(
    name: str, cells: Sequence[str], notes: list[str], people: Sequence[str] = (), known: Collection[str] = ()
) -> list[str]:
    """Each cell's level, which is empty where it has none. What was decided is added to `notes`.

    `people` says whose each row is, in a log. `known` are levels whose spelling is settled already.
    """
    times = Counter(cells)
    if errors := [cell for cell in times if is_error(cell)]:
        notes.append(f"In {name}, {_quoted(errors)} is read as no value.")
    given = [cell for cell in times if words(cell) and cell not in errors]
    others = {cell for cell in given if not is_number(cell)}
    gaps = {cell for cell in others if is_missing(cell) and cell != "none"}
    earlier = len(known) if all(map(is_number, known)) else 0  # each was had by at least one person
    numbers = len(given) - len(others) + earlier
    if numbers and others != gaps and _are_stray(others - gaps, numbers, cells, people, earlier):
        notes.append(f"{name} holds numbers, so {_quoted(sorted(others - gaps))} is read as no value.")
        gaps = others
    if numbers and others == gaps:
        given = [cell for cell in given if cell not in gaps]
        doubtful = may_be_thousands(given)
        commas, among_whole = any("," in cell for cell in doubtful), 0 < len(doubtful) < len(given)
        if commas and among_whole:  # the two readings would even put the levels in another order
            raise YokedError(
                f"In {name}, the comma of '{doubtful[0]}' may group thousands or be a decimal point. Save "
                "the column with no thousands separator, and with a point before any decimals."
            )
        if commas or among_whole:
            notes.append(
                f"In {name}, '{doubtful[0]}' is read as {_plain(doubtful[0])}, with a decimal point. If it "
                "means thousands, save the column without a thousands separator and start again."
            )
    level = _one_spelling(name, {cell: times[cell] for cell in given}, list(known), notes)
    return [level.get(cell, "") for cell in cells]


def _are_stray(
    texts: Collection[str], numbers: int, cells: Sequence[str], people: Sequence[str], earlier: int
) -> bool:
    """Whether words among numbers are a few people's replies, and not a condition such as "clean"."""
    theirs = len({person for person, cell in zip(people, cells, strict=False) if cell in texts})
    everyone = len(set(people)) + earlier
    return 0 < theirs <= everyone / 5 and theirs < max(numbers, everyone / 20)


def _one_spelling(name: str, times: dict[str, int], known: list[str], notes: list[str]) -> dict[str, str]:
    """Under each cell, the known spelling of its value, or else the commonest."""
    plain = {cell: _plain(cell) for cell in times}
    counts = Counter(dict.fromkeys(known, sum(times.values())))
    for cell, spelling in plain.items():
        counts[spelling] += times[cell]
    flags = _flags(counts)
    alike: dict[object, list[str]] = defaultdict(list)
    for spelling in sorted(counts, key=lambda one: (-counts[one], not one.islower())):
        alike[flags.get(spelling, spelling_key(spelling))].append(spelling)
    usual = {}
    # The user is told if 1.10 joins 1.1, since they may be two codes.
    merged = [
        f"'{cell}' as '{as_read}'" for cell, as_read in plain.items() if as_read != cell and as_read in times
    ]
    apart = []
    for first, *rest in alike.values():
        for other in rest:
            if other in known or not (has_ordinary_case(first) and has_ordinary_case(other)):
                apart.append(f"'{first}' and '{other}'")
            else:
                usual[other] = first
                merged.append(f"'{other}' as '{first}'")
    if merged:
        notes.append(f"In {name}, Yoked reads {listed(merged, 5)}. If they differ, give them other names.")
    if apart:
        notes.append(f"In {name}, {listed(apart, 3)} count apart. If they are one level, spell them alike.")
    return {cell: usual.get(spelling, spelling) for cell, spelling in plain.items()}


def _plain(cell: str) -> str:
    """A number has one spelling. Digits alone may be a code, such as 007, and are kept."""
    if is_number(cell) and not (cell.isascii() and cell.isdigit()):
        return cell_text(parse_number(cell))
    return cell


def _flags(cells: Collection[str]) -> dict[str, bool]:
    """Each cell as True or False, if all say yes or no. Single letters, such as F and N, do not count."""
    with suppress(ValueError):
        if not any(len(cell) == 1 and cell.isalpha() for cell in cells):
            return {cell: parse_flag(cell) for cell in cells}
    return {}


def has_ordinary_case(cell: str) -> bool:
    """False for a phonetic spelling such as bIt, in which a capital is another sound."""
    return cell in (cell.lower(), cell.upper(), cell.capitalize(), cell.title())


def _quoted(cells: Iterable[str]) -> str:
    return listed((f"'{cell}'" for cell in cells), 5)
