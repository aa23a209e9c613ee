"""Numbers and agents as they read in a sentence."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

MISSING = "–"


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


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested values as text, under dotted names."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", str(value)
