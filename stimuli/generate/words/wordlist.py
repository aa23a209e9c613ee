"""A user's own list of words."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from yoked_core.atomic import write_text
from yoked_core.errors import YokedError
from yoked_core.paths import is_device_name
from yoked_core.table import HEADER_WITHIN_ROWS, read_cells
from yoked_core.table_cells import cell_text
from yoked_stimuli.generate.words.word import PHONES, Word, syllables
from yoked_stimuli.limits import MAX_NAMES

MAX_LETTERS = 40
_MAX_BYTES = 5_000_000
_HEADINGS = ("word", "words", "spelling")
# A word is also the name of its folder, on any system.
_SPELLING = re.compile(r"[^\W_](?:[^\W_]|['’ -])*")

_Rows = list[tuple[int, list[str]]]  # each with its line


def read_word_list(path: Path) -> list[Word]:
    """One word a row of a text file or workbook, with its ARPAbet phonemes in the next cell if need be."""
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise YokedError(f"{path} is too large for a list of at most {MAX_NAMES} words. Check the path.")
    words, problems = [], []
    lines = enumerate(read_cells(path, ["word", "phonemes"]), 1)
    rows = [(number, [" ".join(cell_text(cell).split()) for cell in cells]) for number, cells in lines]
    rows = [(number, cells) for number, cells in rows if any(cells) and not cells[0].startswith("#")]
    for number, (spelling, *rest) in _below_heading(path, rows):
        word = Word(spelling, tuple(" ".join(rest).upper().split()))
        if problem := _problem(word):
            problems.append(f"line {number}: {problem}")
        words.append(word)
    if problems:
        more = f" And {len(problems) - 10} more." if len(problems) > 10 else ""
        raise YokedError(f"{path}, {' '.join(problems[:10])}{more}")
    check_words(words, str(path))
    return words


def write_word_list(path: Path, words: Sequence[Word]) -> None:
    lines = [f"{word.spelling}, {' '.join(word.phones)}" if word.phones else word.spelling for word in words]
    write_text(path, "\n".join(["word, phonemes", *lines, ""]))


def check_words(words: Sequence[Word], source: str) -> None:
    """Refuse a list that cannot become a folder of recordings."""
    if not 0 < len(words) <= MAX_NAMES:
        raise YokedError(f"{source} has {len(words)} words. Give 1 to {MAX_NAMES}, one a line.")
    seen: set[str] = set()
    for word in words:
        if problem := _problem(word):
            raise YokedError(f"{source}: {problem}")
        if word.spelling.casefold() in seen:
            raise YokedError(f"{source} has '{word.spelling}' twice. Remove one.")
        seen.add(word.spelling.casefold())


def _below_heading(path: Path, rows: _Rows) -> _Rows:
    """The rows after the heading, if there is one, each with its word first and then its phonemes."""
    for place, (number, cells) in enumerate(rows[:HEADER_WITHIN_ROWS]):
        names = [cell.lower() for cell in cells]
        word = next((column for column, name in enumerate(names) if name in _HEADINGS), None)
        if word is not None and "phonemes" in names:
            sounds, width = names.index("phonemes"), len(names)
            padded = ((line, row + [""] * width) for line, row in rows[place + 1 :])
            return [(line, [row[word], row[sounds], *row[width:]]) for line, row in padded]
        if word != 0 or PHONES.intersection(" ".join(cells[1:]).upper().split()):
            continue
        if place and not any(cells[1:]):
            raise YokedError(
                f"{path}, line {number}: '{cells[0]}' may be a heading under a title, or one of the words. "
                "Start a title with #, or put the heading 'word' on the first line."
            )
        return rows[place + 1 :]
    return rows


def _problem(word: Word) -> str | None:
    spelling = word.spelling
    bare = "".join(c for c in spelling if not unicodedata.category(c).startswith("M"))
    if len(spelling) > MAX_LETTERS or len(word.phones) > MAX_LETTERS:
        return f"'{spelling[:20]}…' has over {MAX_LETTERS} letters or phonemes. Give one word a line."
    if not _SPELLING.fullmatch(bare) or spelling.endswith(" "):
        return f"{spelling!r} is not a word. Use letters, digits, spaces, hyphens and apostrophes."
    if is_device_name(spelling):
        return f"Windows allows no folder named '{spelling}'. Spell it another way and give its phonemes."
    if unknown := [phone for phone in word.phones if phone not in PHONES]:
        return (
            f"{unknown[0]!r} is not an ARPAbet phoneme. Give one word a line, and a stress digit "
            "with each vowel, as in: banana, B AH0 N AE1 N AH0. Further columns need the heading: word, "
            "phonemes."
        )
    if word.phones and not syllables(word.phones):
        return f"the phonemes of '{spelling}' have no vowel. Add one."
    return None
