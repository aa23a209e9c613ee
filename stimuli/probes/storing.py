"""Degraded copies of a study's stimuli. They are files, so that a person and a learner get the same one."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import soundfile

from yoked_core.atomic import write_bytes
from yoked_stimuli.audio import RATE, encode_audio, normalise
from yoked_stimuli.images import encode_image, load_image
from yoked_stimuli.importing.converting import convert_all
from yoked_stimuli.importing.listing import Remarks
from yoked_stimuli.manifest import Stimulus, check_stored
from yoked_stimuli.names import digest
from yoked_stimuli.probes.catalogue import PROBES
from yoked_stimuli.probes.levels import check_probe, probed_row

Request = tuple[Stimulus, str, float]  # a clean stimulus, a probe's name and a level


def store_probed(
    folder: Path, requests: Iterable[Request], seed: int, out: Path | None = None
) -> dict[Request, Stimulus]:
    """Degrade stimuli of a study's stimuli `folder`, and write the copies there or into `out`.

    A copy depends on its source, probe, level and `seed`, and not on the other requests. Its `file` starts
    from the folder that it is written to, whose manifest the caller writes.

        copies = store_probed(study / "stimuli", [(word, "noise", -10)], seed=0)
    """
    remarks = Remarks()
    distinct = list(dict.fromkeys(requests))
    copies = dict(
        convert_all(lambda request: _store(folder, out or folder, *request, seed), distinct, remarks)
    )
    remarks.raise_problems()
    return copies


def _store(folder: Path, out: Path, source: Stimulus, name: str, level: float, seed: int) -> Stimulus:
    name, (level,) = check_probe(name, [level])
    if PROBES[name].kind != source.kind or source.probe:
        raise ValueError(f"The probe {name} cannot degrade {source.stimulus}.")
    path = check_stored(folder, source)
    degrade = import_module(f"{__package__}.{name}").degrade
    # Without the level, so that two levels of one stimulus differ in nothing else.
    rng = np.random.default_rng(int(digest(f"{seed} {source.stimulus} {name}"), 16))
    if source.kind == "image":
        data = encode_image(degrade(load_image(path), level, rng))
    else:  # as loud as a clean word, whatever the probe did
        data = encode_audio(normalise(degrade(soundfile.read(path)[0], level, rng), RATE, trim=False))
    row = probed_row(source, name, level)
    write_bytes(out / row.file, data, durable=False)
    return replace(row, sha256=hashlib.sha256(data).hexdigest())
