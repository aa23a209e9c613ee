"""Which part of a recording's path is the word and which the speaker, judged from the folder as a whole.

A path is cut into fields: its folders, and its name at each separator. Takes, serial numbers and fields that
all files share say nothing. Of the rest, the speaker is a field that comes back with different words.
"""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from yoked_core.phrases import listed
from yoked_stimuli.importing.listing import Remarks, Source
from yoked_stimuli.names import clean, spelling_key

UNNAMED = "unnamed"  # the speaker of a set that names none

Folders = dict[Path, tuple[str, ...]]  # files, each with the folders that it lies in
Fields = dict[Path, list[str]]

_LETTERS = [chr(code) for code in range(0x530)]  # Latin, Greek and Cyrillic
_UPPER, _LOWER = "".join(filter(str.isupper, _LETTERS)), "".join(filter(str.islower, _LETTERS))
# Before the speaker in blicketAnna, blicketF and blicketS2. Other capitals mark sounds, as in nOl and baDU.
_JOINT = rf"(?<=[{_LOWER}][{_LOWER}0-9])(?=[{_UPPER}][{_LOWER}]|[FM][0-9]?$|S[0-9]+$)"
_SEPARATORS = ("_", r"[-_. ]", rf"[-_. ]|{_JOINT}")  # tried in turn
_TAKE = re.compile(r"(take|rep|run|token|tok|t|v)?[ -]?[0-9]+", re.I)
_NAMED_TAKE = re.compile(r"(take|rep|run|token|tok)[ -]?[0-9]+", re.I)
_JOINED_TAKE = re.compile(r"(.*[^\W\d_])[1-9]")
_PINYIN = re.compile(r"([zcs]h|[b-df-hj-np-tw-z])?[aeiouvü]{1,3}(ng?|r)?", re.I)
_NUMBERED_VOICE = re.compile(r"(speaker|talker|voice|spkr?|sp)[ _-]([0-9]+)(?![^_])", re.I)
_VOICE = re.compile(
    r"(female|male|woman|man|girl|boy|child|adult|speaker|talker|voice|spkr?|sp)([ _-]?([0-9]+|[a-z]))?"
    r"|[fm][0-9]*|(s|t|subj?-?)[0-9]+",
    re.I,
)
_GROUPING = re.compile(
    r"((novel|familiar|practice|training|test|target|filler|distractor|foil|stim|stimuli|stimulus|image|img"
    r"|picture|pic|photo|object|audio|sound|recording|word|label|file|wav|mp3|ogg|m4a|flac|png|jpe?g|tiff?|final"
    r"|asset|media|resource)s?[ _-]?)+|(set|list|block|exp|experiment|condition)[ _-]?([0-9]+|[a-d])",
    re.I,
)


def is_grouping(folder: str) -> bool:
    """Whether a folder's name, such as "sounds" or "fillers", sorts files and names none of them."""
    return bool(_GROUPING.fullmatch(folder))


def without_shared_folders(folders: Folders) -> Folders:
    """A folder that all the files lie in names no object, word or speaker."""
    shared = {
        depth for depth, names in enumerate(zip(*folders.values(), strict=False)) if len(set(names)) == 1
    }
    return {
        path: tuple(name for depth, name in enumerate(above) if depth not in shared)
        for path, above in folders.items()
    }


def name_recordings(folders: Folders, remarks: Remarks) -> list[Source]:
    """The word and speaker of each file, given its folders. The speaker is empty where no name shows one."""
    if not folders:
        return []
    readings = _readings(folders)
    sources = next(readings, None) or _without_speakers(folders)
    if _speakers_are_numbers(sources):  # in blicketAnna_1 the number is a take, and a later reading shows it
        sources = next(
            (one for one in readings if _is_crossed(one) and not _speakers_are_numbers(one)), sources
        )
    unread = folders.keys() - {source.path for source in sources}
    remarks.ignore(sorted(unread), "not named like the other recordings")
    return _without_joined_takes(sources)


def doubts(sources: Collection[Source]) -> list[str]:
    """A sentence for each way in which a speaker's name may have been read as a word.

    The sound cannot settle it: one speaker's similar words are as alike as several speakers' one word.
    """
    # A speaker who is a number may be a take, as in blicketanna_1.
    named = [one for one in sources if one.speaker not in ("", UNNAMED) and not one.speaker.isdecimal()]
    words, _, said = _counts(named)
    lines = []
    if 1 < words == said:
        quoted = listed(dict.fromkeys(f"'{source.name}'" for source in named), 3)
        lines.append(
            "No word has a second speaker, so the names cannot show which part is the word. "
            f"If {quoted} are people who all say one word, this reading is wrong and exports would name them."
        )
    if len(named) < len(sources):
        lines.append(
            "Yoked cannot find a speaker who is joined to the word with no separator or capital, as in "
            "blicketanna, or who is the whole name, so check that no word holds a person's name."
        )
    return lines


def _readings(folders: Folders) -> Iterator[list[Source]]:
    """The words and speakers by each separator that finds both in most of the names."""
    nested = any(folders.values())
    for separator in _SEPARATORS:
        fields = {path: _split(path, above, separator) for path, above in folders.items()}
        several = {path: row for path, row in fields.items() if len(row) > 1}
        if len(several) >= 0.8 * len(fields) and (sources := _with_speakers(several, nested)):
            yield sources


def _split(path: Path, folders: tuple[str, ...], separator: str) -> list[str]:
    stem = _NUMBERED_VOICE.sub(r"\1\2", re.sub(r" \([0-9]+\)$", "", clean(path.stem)))
    for folder in folders:  # as in blicket/blicket_anna.wav
        repeated = rf"(^|{separator})(?i:{re.escape(folder)})(?=[0-9]*({separator}|$))"
        stem = re.sub(repeated, "", stem, count=1)
    row = [*folders, *filter(None, map(str.strip, re.split(separator, stem)))] or [clean(path.stem)]
    take = _TAKE if len(row) > 2 else _NAMED_TAKE
    return row[:-1] if len(row) > 1 and take.fullmatch(row[-1]) else row


def _with_speakers(fields: Fields, nested: bool) -> list[Source]:
    rows = list(fields.values())
    if not nested and all(len(row) > 2 and row[0].isdecimal() for row in rows):  # 22_blicket_female
        rows = [row[1:] for row in rows]
    while all(len(row) > 2 for row in rows) and (end := _shared_end(rows)) is not None:
        rows = [row[1:] if end == 0 else row[:-1] for row in rows]
    while len({len(row) for row in rows}) == 1 and (idle := _idle_field(rows)) is not None:
        rows = [row[:idle] + row[idle + 1 :] for row in rows]

    def read(word: Callable[[list[str]], list[str]], speaker: int) -> list[Source]:
        return [
            Source("_".join(word(row)), path, row[speaker]) for path, row in zip(fields, rows, strict=True)
        ]

    usual = read(lambda row: row[:1], 1) if nested else read(lambda row: row[:-1], -1)
    turned = read(lambda row: row[1:], 0)
    if len({len(row) for row in rows}) == 1:
        columns = list(zip(*rows, strict=True))
        voices = [place for place, column in enumerate(columns) if all(map(_VOICE.fullmatch, column))]
        if len(voices) == 1:
            others = sorted(set(range(len(columns))) - set(voices), key=lambda one: -len(set(columns[one])))
            usual = turned = read(lambda row: [row[others[0]]], voices[0])
    words, speakers, said = _counts(usual)
    if words > 1 and (speakers <= 0.75 * said or (words == 2 and not rows[0][0].isdecimal())):
        doubtful = 3 * speakers > words and usual is not turned and _is_crossed(turned)
        return turned if doubtful and _speakers_sound_like_words(usual) else usual
    if words == 1 and all(one.name.islower() and one.speaker.istitle() for one in usual) and speakers > 1:
        return usual  # blicketAnna and blicketBob
    # One word by many speakers is rather one speaker's many words, unless these are only numbers.
    numbered = all(source.name.isdecimal() for source in turned)
    return turned if words == 1 and not numbered and len(rows) > 1 else []


def _shared_end(rows: list[list[str]]) -> int | None:
    """Where all names have the same field. A name such as stim_blicket_anna loses its first."""
    return next((end for end in (0, -1) if len({spelling_key(row[end]) for row in rows}) == 1), None)


def _idle_field(rows: list[list[str]]) -> int | None:
    """Of three or more fields, one that is a take, a serial number or the sex of a named speaker."""
    columns = list(zip(*rows, strict=True))
    for place, column in enumerate(columns if len(columns) > 2 else ()):
        others = columns[:place] + columns[place + 1 :]
        if all(map(_TAKE.fullmatch, column)) and not all(map(_VOICE.fullmatch, column)):
            # In novel_7_anna the numbers outnumber the words, and are part of them.
            if len(set(column)) <= max(len(set(other)) for other in others):
                return place
        elif all(map(_VOICE.fullmatch, column)) and len(set(column)) <= 2:
            people = min(others, key=lambda other: len(set(other)))
            if len(set(zip(column, people, strict=True))) == len(set(people)):
                return place
    return None


def _without_joined_takes(sources: list[Source]) -> list[Source]:
    """blicket1 and blicket2 are takes of one word, and anna1 and anna2 of one speaker."""
    words = _stems({source.name for source in sources}, least=3)
    speakers = _stems({source.speaker for source in sources}, least=2)
    if all(map(_PINYIN.fullmatch, words.values())):  # ma1 and ma2 differ in tone
        words = {}
    return [
        Source(words.get(one.name, one.name), one.path, speakers.get(one.speaker, one.speaker))
        for one in sources
    ]


def _stems(names: set[str], least: int) -> dict[str, str]:
    """Each name without its last digit, if all end in one and there are `least` stems that are real names."""
    stems = {name: match[1] for name in names if (match := _JOINED_TAKE.fullmatch(name))}
    distinct = set(stems.values())
    counted = any(len(stem) < 2 or _VOICE.fullmatch(stem) for stem in distinct) or all(
        map(is_grouping, distinct)
    )
    return stems if len(names) == len(stems) > len(distinct) >= least and not counted else {}


def _counts(sources: list[Source]) -> tuple[int, int, int]:
    """How many words and speakers there are, and how many of their combinations."""
    said = {(source.name, spelling_key(source.speaker)) for source in sources}
    return len({word for word, _ in said}), len({speaker for _, speaker in said}), len(said)


def _speakers_are_numbers(sources: list[Source]) -> bool:
    return all(source.speaker.isdecimal() for source in sources)


def _is_crossed(sources: list[Source]) -> bool:
    """Whether there are several words and several speakers, and most of these say more than one word."""
    words, speakers, said = _counts(sources)
    return said >= 1.5 * max(words, speakers)


def _speakers_sound_like_words(sources: list[Source]) -> bool:
    """Names cannot tell anna/blicket.wav from blicket/anna.wav, but the sound can."""
    from yoked_stimuli.measures.sorting import sorted_by_speaker

    return sorted_by_speaker({(source.name, source.speaker): source.path for source in sources})


def _without_speakers(folders: Folders) -> list[Source]:
    stems = {path: clean(path.stem) for path in folders}
    if any(folders.values()) and len({re.sub(r"[\W\d_]", "", stem) for stem in stems.values()}) == 1:
        return [Source(above[-1], path) for path, above in folders.items()]  # blicket/rec0012.wav
    rows = {path: _split(path, (), "_") for path in folders}
    if any(folders.values()) and all(_split(path, above, "_")[1:] == [] for path, above in folders.items()):
        return [Source(above[-1], path) for path, above in folders.items()]  # blicket/blicket.wav
    words = {path: "_".join(row) for path, row in rows.items()}
    bare = {path: re.sub(r"^[0-9]+[-_. ]+(?=\D)", "", word) for path, word in words.items()}  # 22_blicket
    if len(set(bare.values())) >= 0.9 * len(set(words.values())):
        words = bare
    return [Source(word, path) for path, word in words.items()]
