"""What a person does to the window."""

from dataclasses import dataclass
from typing import Literal

KeyName = Literal["escape", "enter", "backspace", "tab", "close"]  # "close" is the window's own button


@dataclass(frozen=True)
class Press:
    """The left button going down. Holding it and letting go are no events."""

    at: float  # on the stage's clock
    x: float  # on the canvas
    y: float


@dataclass(frozen=True)
class Key:
    name: KeyName


@dataclass(frozen=True)
class Typed:
    text: str


Input = Press | Key | Typed
