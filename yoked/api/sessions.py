"""Running people and simulated participants."""

from pathlib import Path

from yoked_core.progress import track


def simulate(study: str | Path, *, participants: int = 24) -> list[str]:
    """Bring the study to this many finished simulated sessions. Returns the ids of the new ones."""
    from humanexp.simulation.sessions import take_headless, unfinished_simulations
    from humanexp.study import Study

    opened = Study(study)
    sessions = unfinished_simulations(opened, participants)
    for session in track(sessions, "Simulating"):
        take_headless(opened, session)
    return [session.participant for session in sessions]
