"""From a learner's name, or its table in study.toml, to its recipe."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yoked_core.errors import YokedError, did_you_mean
from yoked_core.privacy import without_folders
from yoked_core.stored import digest
from yoked_humanexp.settings.machine import REVISIONS
from yoked_humanexp.settings.section import Section
from yoked_humanexp.store.results import FileState, LearnerCard, read_card
from yoked_humanexp.store.study import SETTINGS, Study
from yoked_machine.features.encoder import Encoder
from yoked_machine.features.settings import EncoderSettings
from yoked_machine.learners.associative.recipe import ASSOCIATIVE
from yoked_machine.learners.episodic.recipe import episodic_recipe
from yoked_machine.learners.hypothesis.recipe import HYPOTHESIS
from yoked_machine.learners.nearest.recipe import NearestSettings, nearest_recipe
from yoked_machine.learners.stum.recipe import FrozenSettings, StumSettings, frozen_recipe, stum_recipe
from yoked_machine.learners.triplet.recipe import triplet_recipe
from yoked_machine.learners.triplet.settings import TripletSettings
from yoked_machine.own.recipe import own_recipe
from yoked_machine.recipe import Recipe
from yoked_stimuli.manifest import file_hash

# A recipe is made from the learner's settings and the folder that relative paths start from.
BUILT_IN: dict[str, tuple[type[Section], Callable[[Any, Path], Recipe]]] = {
    "triplet": (TripletSettings, triplet_recipe),
    "nearest": (NearestSettings, nearest_recipe),
    "stum": (StumSettings, stum_recipe),
    "stum-frozen": (FrozenSettings, frozen_recipe),
    "episodic": (EncoderSettings, episodic_recipe),
    "associative": ASSOCIATIVE,
    "hypothesis": HYPOTHESIS,
}
_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,58}[A-Za-z0-9])?")  # it also names a folder
_RESERVED = ("human", "simulated")
_SHIPPED = Path(__file__).resolve().parent  # weights here change only with a revision


@dataclass(frozen=True)
class Entry:
    card: LearnerCard
    recipe: Recipe
    elimination: bool


def resolve_all(study: Study, asked: Sequence[str], seeds: int) -> dict[str, Entry]:
    """Under each learner's name. Two different ones of one name are refused."""
    entries: dict[str, tuple[str, Entry]] = {}
    for each in dict.fromkeys(asked):
        entry = resolve(study, each, seeds)
        first, other = entries.setdefault(entry.card.name, (each, entry))
        if other.card != entry.card:
            raise YokedError(
                f"{first} and {each} would both be stored as {entry.card.name}. Rename one, or give each a "
                'table in study.toml, such as [learners.first] with learner = "FILE.py:Class".'
            )
    return {entry.card.name: entry for _, entry in entries.values()}


def resolve(study: Study, asked: str, seeds: int) -> Entry:
    """`asked` is a built-in name, a name in study.toml, FILE.py:Class, or a class that has run before."""
    file, _, name = asked.rpartition(":")
    where = f"{study.path / SETTINGS}, [learners.{name}]"
    if not _NAME.fullmatch(name) or name.casefold() in _RESERVED or (file and name in BUILT_IN):
        raise YokedError(
            f"'{name}' cannot name a learner. Use up to 60 letters, digits, hyphens, underscores and dots, "
            "and neither human, simulated nor, for your own, a built-in learner's name."
        )
    requested = study.settings.of_learner(name)
    settings = dict(requested)
    elimination = settings.pop("elimination")
    if not isinstance(elimination, bool):
        raise YokedError(f"{where}: elimination is {elimination!r}, but it should be true or false.")
    source = str(settings.pop("learner", name))
    if file:
        source = f"{_from_study(study, Path(file))}:{name}"
    elif source == name and name not in BUILT_IN:
        source = _class_run_before(study, name) or name

    if source in BUILT_IN:
        section, make_recipe = BUILT_IN[source]
        recipe = make_recipe(section.parse(settings, where), study.path)
        revision = {"revision": REVISIONS[source]}
    elif ":" in source:
        recipe, revision = own_recipe(source, settings, study.path), {}
        source = f"{_from_study(study, recipe.files[0])}:{source.rpartition(':')[2]}"
    elif source == name and name in study.settings.learners:
        raise YokedError(f'{where}: say what it is a variant of, with a line such as learner = "triplet".')
    else:
        known = {*BUILT_IN, *study.settings.learners} - {name}
        raise YokedError(
            f"There is no learner '{source}'. {did_you_mean(source, known)} Your own is FILE.py:Class."
        )

    files = {path: file_hash(path) for path in recipe.files}
    provenance = {
        **recipe.provenance,
        **revision,
        "elimination": elimination,
        "features": {feature: extractor.identity for feature, extractor in recipe.features.items()},
        "files": _by_name(files),
    }
    card = LearnerCard(
        name=name,
        source=source,
        description=recipe.description,
        fingerprint=digest(provenance),
        requested=requested,
        provenance=without_folders(provenance),
        files={
            _from_study(study, path): FileState.of(path, sha256)
            for path, sha256 in (files | _local_encoders(recipe)).items()
            if not (revision and path.is_relative_to(_SHIPPED))
        },
        seeds=seeds,
    )
    return Entry(card, recipe, elimination)


def _class_run_before(study: Study, name: str) -> str:
    """FILE.py:Class of the user's class that ran under this name, or empty. Its file is the card's first."""
    card = read_card(study, name)
    return (
        f"{next(iter(card.files))}:{name}" if card and card.files and card.source.endswith(f":{name}") else ""
    )


def _by_name(files: dict[Path, str]) -> dict[str, str]:
    """Each hash under its file's name, which gets a number if another file has it too."""
    names, counts = {}, Counter[str]()
    for path, sha256 in files.items():
        counts[path.name] += 1
        names[path.name if counts[path.name] == 1 else f"{path.name} ({counts[path.name]})"] = sha256
    return names


def _local_encoders(recipe: Recipe) -> dict[Path, str]:
    """The weights of the encoders that are given as folders, where a user may replace them."""
    chained = [part for extractor in recipe.features.values() for part in (extractor, extractor.source)]
    local = [part for part in chained if isinstance(part, Encoder) and Path(part.model).is_dir()]
    return {part.weights: part.identity["weights"] for part in local}


def _from_study(study: Study, path: Path) -> str:
    """A file is named from the study, so that a copy of the study uses the copy of the file."""
    try:
        return Path(os.path.relpath(path.resolve(), study.path.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()


def learner_help() -> str:
    """The part of a new study.toml that shows every built-in learner's settings, as comments."""
    tables = [
        f"\n# [learners.{name}]\n{section().commented('# ')}" for name, (section, _) in BUILT_IN.items()
    ]
    return (
        "\n# To change a learner, take the # off its [learners.NAME] line and off the setting.\n"
        "# To run a variant beside it, or your own model, give the table a new name:\n"
        '# [learners.triplet-narrow]\n# learner = "triplet"   # or "my_model.py:MyLearner"\n# margin = 0.4\n'
        + "".join(tables)
    )
