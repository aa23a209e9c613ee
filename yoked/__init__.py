"""Yoked: people and machine learners take the same word-learning schedule. One function a command."""

from yoked.api.demo import demo
from yoked.api.learners import machine, pretrain
from yoked.api.reports import export, power, report
from yoked.api.sessions import check, run, simulate
from yoked.api.stimuli import check_stimuli, generate_stimuli
from yoked.api.study import exclude, init, merge, status, withdraw
from yoked.api.stum import stum_imagine, stum_name, stum_train
from yoked_core.errors import YokedError

__all__ = [
    "YokedError",
    "check",
    "check_stimuli",
    "demo",
    "exclude",
    "export",
    "generate_stimuli",
    "init",
    "machine",
    "merge",
    "power",
    "pretrain",
    "report",
    "run",
    "simulate",
    "status",
    "stum_imagine",
    "stum_name",
    "stum_train",
    "withdraw",
]
