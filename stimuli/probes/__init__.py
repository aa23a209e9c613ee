"""Graded ways to degrade a test's query. A probe is one file here, and one entry in `catalogue.py`."""

from yoked_stimuli.probes.catalogue import PROBES
from yoked_stimuli.probes.levels import check_probe, level_text, parse_probe, probed_id, probed_row
from yoked_stimuli.probes.probe import Probe

__all__ = ["PROBES", "Probe", "check_probe", "level_text", "parse_probe", "probed_id", "probed_row"]
