"""The degraded copies that a study's probes need. They lie in stimuli/probed, with their own manifest."""

from collections.abc import Sequence
from pathlib import Path

from yoked_humanexp.design.lists import Lists
from yoked_stimuli.manifest import PROBED, Stimulus, read_optional_manifest, write_manifest
from yoked_stimuli.probes import probed_id, probed_row


def planned_probes(lists: Lists, clean: Sequence[Stimulus]) -> list[Stimulus]:
    """A row for each copy, so that lists can be read before `store_probes` has made them."""
    by_id = {row.stimulus: row for row in clean}
    return [probed_row(by_id[source], name, level) for source, name, level in lists.degraded]


def store_probes(folder: Path, lists: Lists, clean: Sequence[Stimulus]) -> None:
    """Make the copies that the lists lack."""
    stored = read_optional_manifest(folder / PROBED)
    by_id, made = {row.stimulus: row for row in clean}, {row.stimulus for row in stored}
    if missing := [(by_id[each[0]], *each[1:]) for each in lists.degraded if probed_id(*each) not in made]:
        from yoked_stimuli.probes.storing import store_probed

        copies = store_probed(folder, missing, lists.design.seed, out=folder / PROBED)
        write_manifest(folder / PROBED, [*stored, *copies.values()])
