"""Numbers and lists as they read in a sentence."""

import math
from collections.abc import Iterable

import pandas as pd

MISSING = "–"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(things: Iterable[object], most: int | None = None) -> str:
    words = [str(thing) for thing in things]
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: float, digits: int = 1) -> str:
    return MISSING if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def percent(proportion: float) -> str:
    return MISSING if pd.isna(proportion) else f"{number(100 * proportion)}%"


def span(low: float, high: float, digits: int = 1, scale: float = 1) -> str:
    return "" if pd.isna(low) else f"[{number(scale * low, digits)}, {number(scale * high, digits)}]"


def p_value(p: float) -> str:
    if math.isnan(p):
        return MISSING
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else f"{p:.3f}".removeprefix("0")


def agent_name(agent: str) -> str:
    return {"human": "people", "simulated": "simulated participants"}.get(agent, agent)


def opening(text: str) -> str:
    return text[:1].upper() + text[1:]
