"""Which object, or which word and speaker, each of a user's files is. The generators write these layouts."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from yoked_core import table
from yoked_core.errors import YokedError
from yoked_core.phrases import count, listed
from yoked_stimuli.importing.listing import (
    NOUNS,
    Remarks,
    Source,
    best_format,
    list_folder,
    list_table,
    merge_speakers,
)
from yoked_stimuli.importing.naming import (
    UNNAMED,
    Folders,
    doubts,
    is_grouping,
    name_recordings,
    without_shared_folders,
)
from yoked_stimuli.limits import MAX_NAMES
from yoked_stimuli.manifest import Kind
from yoked_stimuli.names import clean, natural_key

_VIEW = re.compile(r"(.+?)(__|[-_ ](view|angle|rotation|rot)[-_ ]?)[0-9]+", re.I)  # COIL's is cup__0
_NUMBERED = re.compile(r"(.*[^\W\d_])[-_ (]*[0-9]+\)?")
_SET_ASIDE = re.compile(
    r"_?(old|unused|raw|originals?|backups?|archived?|reject(s|ed)?|trash)[ _-]?\d*", re.I
)


def find_images(path: str | Path, remarks: Remarks | None = None) -> list[Source]:
    """The pictures of a folder or table, by object and then in natural order, which is a turntable's.

    Problems are raised, unless `remarks` is there to gather them.
    """
    return _find(Path(path), "image", remarks)


def find_audio(path: str | Path, remarks: Remarks | None = None) -> list[Source]:
    """The recordings of a folder or table, by word, speaker and take. See `find_images` for `remarks`."""
    return _find(Path(path), "audio", remarks)


def by_name(sources: list[Source]) -> dict[str, list[Source]]:
    groups = defaultdict(list)
    for source in sources:
        groups[source.name].append(source)
    return dict(groups)


def image_path(out: Path, name: str, view: int | None = None) -> Path:
    return out / (f"{name}.png" if view is None else f"{name}__{view}.png")


def audio_path(out: Path, word: str, speaker: str, take: int) -> Path:
    """The speaker ends at the first underscore of a file name, so its own become hyphens."""
    return out / word / f"{speaker.replace('_', '-')}_{take}.flac"


def _find(path: Path, kind: Kind, remarks: Remarks | None) -> list[Source]:
    own = remarks or Remarks()
    known_problems = len(own.problems)
    noun, columns = ("object", "object, file") if kind == "image" else ("word", "word, speaker, file")
    expected = f"Give a folder of {NOUNS[kind]}s, or a CSV with the columns {columns}."
    if path.is_dir():
        folders = _in_best_format(_choose_layout(path, list_folder(path, kind, own), own), kind, own)
        sources = _name_images(folders) if kind == "image" else name_recordings(folders, own)
        sources = merge_speakers(path, sources, own)
        if kind == "audio":
            sources = _merge_words(path, sources, own)
    elif not path.exists():
        raise YokedError(f"{path} does not exist. {expected}")
    elif path.suffix.lower() in table.SUFFIXES:
        sources = list_table(table.read_table(path, [noun, "file"]), kind, own)
    else:
        raise YokedError(f"{path} is neither a folder nor a CSV file. {expected}")
    if not sources and len(own.problems) == known_problems:
        raise YokedError(f"{path} holds no {NOUNS[kind]}s. {expected}")
    if (names := len({source.name for source in sources})) > MAX_NAMES:
        raise YokedError(f"{path} has {names:,} {noun}s, over the limit of {MAX_NAMES:,}. Use fewer.")
    if remarks is None:
        own.raise_problems()
    if kind == "audio":
        sources = [replace(source, speaker=source.speaker or UNNAMED) for source in sources]
    sources.sort(key=lambda s: (natural_key(s.name), natural_key(s.speaker), natural_key(s.path.stem)))
    if path.is_dir() and sources:
        own.readings.append(_reading(path, sources, noun, columns))
    return sources


def _choose_layout(root: Path, files: list[Path], remarks: Remarks) -> Folders:
    """The files of the set, each with those of its folders that may name an object, a word or a speaker.

    A set has one layout: a stray contact sheet or a sub-folder of rejects must not become an item.
    """
    parts = {path: tuple(map(clean, path.parts[len(root.parts) : -1])) for path in files}
    while (inner := _below_groupings(parts)) != parts:
        parts = inner
    items = {(len(folders), folders or path) for path, folders in parts.items()}
    at_depth = Counter(depth for depth, _ in items)
    depth = max(at_depth, key=lambda one: (at_depth[one], one == 1, -one), default=0)
    chosen = {path: folders for path, folders in parts.items() if len(folders) == depth}
    remarks.ignore((path for path in files if path not in chosen), "not in the folders that hold the set")
    return without_shared_folders(chosen)


def _below_groupings(parts: Folders) -> Folders:
    """Go down one level of folders such as "sounds" or "fillers", and leave out ones such as "old"."""
    tops = {folders[0] for folders in parts.values() if folders}
    groupings, aside = set(filter(is_grouping, tops)), set(filter(_SET_ASIDE.fullmatch, tops))
    if 2 * len(groupings | aside) < len(tops):  # among many, "old" or "test" is a word like the others
        return parts
    within = {path: folders[1:] for path, folders in parts.items() if groupings.intersection(folders[:1])}
    beside = {path: folders for path, folders in parts.items() if not (groupings | aside) & set(folders[:1])}
    return (within if len(within) > len(beside) else beside) or parts


def _in_best_format(folders: Folders, kind: Kind, remarks: Remarks) -> Folders:
    """dax.wav and dax.mp3 are one stimulus, also where each format has a folder of its own."""
    alike = defaultdict(list)
    for path, above in folders.items():
        alike[above, clean(path.stem)].append(path)
    chosen = dict(folders)
    for paths in alike.values():
        best = best_format(paths, kind).suffix.lower()
        for path in (path for path in paths if path.suffix.lower() != best):
            remarks.ignore([path], f"the {best} file of the same name is used")
            del chosen[path]
    return chosen


def _merge_words(root: Path, sources: list[Source], remarks: Remarks) -> list[Source]:
    """Dax and dax are one word, unless a speaker says both, as in a phonetic alphabet."""
    spellings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source in sources:
        spellings[source.name.casefold()][source.name].add(source.speaker)
    usual: dict[str, str] = {}
    for speakers in spellings.values():
        if sum(map(len, speakers.values())) == len(set().union(*speakers.values())):
            commonest = max(speakers, key=lambda name: (len(speakers[name]), name))
            usual |= {name: commonest for name in speakers if name != commonest}
    remarks.warnings += [f"{root}: the word '{name}' is taken to be '{usual[name]}'" for name in usual]
    return [replace(source, name=usual.get(source.name, source.name)) for source in sources]


def _are_categories(folders: Folders) -> bool:
    """Whether a few folders, such as animals and tools, each hold many things with names of their own."""
    names = {re.sub(r"[\W\d_]", "", clean(path.stem)).casefold() for path in folders}
    categories = len(set(folders.values()))
    named_after = any(part.casefold() in path.stem.casefold() for path in folders for part in folders[path])
    return categories <= 3 and len(names) == len(folders) >= 6 * categories and not named_after


def _name_images(folders: Folders) -> list[Source]:
    if _are_categories(folders):
        folders = dict.fromkeys(folders, ())
    sources = []
    for path, above in folders.items():
        stem = clean(path.stem)
        view = _VIEW.fullmatch(stem)
        sources.append(Source("/".join(above) or (clean(view[1]) if view else stem), path))
    return sources


def _reading(root: Path, sources: list[Source], noun: str, columns: str) -> str:
    example, names = sources[0], list(by_name(sources))
    said = "" if example.speaker in ("", UNNAMED) else f", said by '{example.speaker}'"
    doubt = ""
    if example.speaker == UNNAMED:
        doubt = " No name shows a speaker, so all count as one voice, and exports give the names as they are."
    if noun == "word":
        doubt += "".join(f" {line}" for line in doubts(sources))
    stems = Counter(match[1] for name in names if (match := _NUMBERED.fullmatch(name)))
    if noun == "object" and sum(number > 1 for number in stems.values()) >= 3:
        doubt = " Each numbered picture is an object of its own; views of one object go in one sub-folder."
    return clean(
        f"In {root}, {example.path.relative_to(root).as_posix()} was read as the {noun} "
        f"'{example.name}'{said}. That gives {count(len(names), noun)}: {listed(names, 4)}.{doubt} "
        f"If that is wrong, give a CSV with the columns {columns} in place of the folder."
    )
