"""Reading a log, and refusing one that does not fit its schedule. A log that only ends early does fit."""

from collections.abc import Sequence
from pathlib import Path

from yoked_core.errors import YokedError
from yoked_humanexp.schedule.step import Schedule, Step
from yoked_humanexp.session.log import Event, read_events
from yoked_humanexp.session.record import REPORTED, Record
from yoked_humanexp.session.repeats import unrolled

_LONGEST_S = 7 * 24 * 3600  # on one screen
_SILENCE_S = 60  # the real window logs a tick each second, and pauses after 10 s without one
_OVERLAP_S = 1  # a word's onset is logged a moment after a click that followed it
_LATEST_AT = 2**33  # seconds since 1970; the year 2242


class _Misfit(Exception):
    """Says how the log does not fit."""


def read_record(path: Path, schedule: Schedule, uid: str) -> Record:
    """What the log at `path` says, or one `YokedError` that names it and says why it cannot be scored."""
    events, record = read_events(path), Record()
    try:
        if events and events[0]["event"] != "opened":
            raise _Misfit("has lost its first line")
        if any(event.get("uid", uid) != uid for event in events if event["event"] == "opened"):
            raise _Misfit("is the log of another session")
        (_check_imported if schedule.list_number is None else _check_sequence)(events)
        for event in events:
            record.add(event)
        _check_steps(unrolled(schedule, record), record)
        _check_types(record)
    except _Misfit as error:
        raise YokedError(f"{path} {error}. Restore it from a copy of this session.") from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise YokedError(
            f"{path} has an event with a missing or damaged field. Restore it from a copy of this session."
        ) from error
    return record


def _check_imported(events: Sequence[Event]) -> None:
    done: set[str] = set()
    for event in events[1:]:
        key = event["screen"]
        if key in done:
            raise _Misfit(f"has {key} again after it was finished")
        if event["event"] != "done" or not _ends_well(event):
            raise _Misfit(f"has an impossible end of {key}")
        done.add(key)
        for name in REPORTED:
            if event[name] is not None and not 0 <= event[name] <= _LONGEST_S:
                raise _Misfit(f"has the impossible {name} {event[name]} on {key}")


def _check_sequence(events: Sequence[Event]) -> None:
    showing, t, playing, windowed, left = None, 0.0, None, False, None
    done: set[str] = set()
    for event in events:
        kind, key = event["event"], event.get("screen")
        if not 0 <= event["at"] < _LATEST_AT:
            raise _Misfit(f"has the impossible date {event['at']}")
        if kind == "opened":
            showing, environment = None, event["environment"]
            windowed = "screen" in environment and "simulated" not in environment
            left = None  # pages may have been switched on or off since
        elif key is None:
            continue
        elif key in done and kind != "hidden":
            raise _Misfit(f"has {key} again after it was finished")
        elif kind == "shown":
            if showing not in (None, key) and showing not in done:
                raise _Misfit(f"has lost the end of {showing}")
            showing, t, playing = key, 0.0, None
        elif key != showing or (kind == "heard" and event["stimulus"] != playing):
            raise _Misfit(f"has lost a line of {key}")
        elif not max(0, t - _OVERLAP_S) <= event["t"] <= (t + _SILENCE_S if windowed else _LONGEST_S):
            raise _Misfit(f"has the impossible time {event['t']} s on {key}")
        else:
            t = event["t"]
            playing = event["stimulus"] if kind == "listen" else playing
            if kind == "done":
                if left == 0 or not _ends_well(event):
                    raise _Misfit(f"has an impossible end of {key}")
                left = event["left"]
                done.add(key)


def _ends_well(done: Event) -> bool:
    return type(done["left"]) is int and 0 <= done["left"] < 10**9 and type(done["timed_out"]) is bool


def _check_steps(steps: Sequence[Step], record: Record) -> None:
    """The log must have the schedule's steps, in order, with their own words and options."""
    logged = [key for key in record.screens if key.count("/") == 2]
    for key, step in zip(logged, [*steps, None], strict=False):
        if step is None or key != step.id:
            raise _Misfit(
                f"does not fit its schedule: it has {key} in place of {step.id if step else 'the end'}"
            )
        screen = record.screens[key]
        if not screen.done and key != logged[-1]:
            raise _Misfit(f"has lost the end of {key}")
        for listen in screen.listens:
            if listen.stimulus not in step.audio:
                raise _Misfit(f"does not fit its schedule: {key} has no word {listen.stimulus}")
        if screen.done and screen.response not in (
            step.options if step.options and not screen.timed_out else (None,)
        ):
            raise _Misfit(f"does not fit its schedule: {key} cannot have the response {screen.response}")
        if (rating := record.confidence(key)) not in (None, *range(1, step.settings.confidence + 1)):
            raise _Misfit(f"does not fit its schedule: {key} cannot have the rating {rating}")
    if record.finished and not (steps and record.is_done(steps[-1].id)):
        raise _Misfit(f"does not fit its schedule: it ends after {len(logged)} of {len(steps)} steps")


def _check_types(record: Record) -> None:
    """Of what is passed on to tables and pages as it was read."""
    texts = (record.replies, record.questions, *record.wordings, {"consent": record.consent_text or ""})
    if not all(isinstance(text, str) for some in texts for text in some.values()):
        raise _Misfit("has a damaged reply or text")
    if not all(isinstance(environment, dict) for environment in record.environments):
        raise _Misfit("has a damaged description of the computer")
