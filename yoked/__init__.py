"""Yoked: people and machine learners take the same word-learning schedule. One function a command."""

from yoked.api.learners import machine
from yoked.api.sessions import simulate
from yoked.api.study import exclude, init, merge, status, withdraw
from yoked_core.errors import YokedError

__all__ = ["YokedError", "exclude", "init", "machine", "merge", "simulate", "status", "withdraw"]
