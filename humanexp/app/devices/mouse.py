"""Clicks that come through the operating system, as a person's do."""

import sys
from functools import cache
from typing import Any


def set_button(x: int, y: int, *, down: bool) -> None:
    """Move the system's pointer to a point on the desktop, and press or release its left button."""
    if sys.platform == "win32":
        from ctypes import windll

        swapped = windll.user32.GetSystemMetrics(23)  # SM_SWAPBUTTON: a left-handed mouse
        windll.user32.SetCursorPos(x, y)
        windll.user32.mouse_event((0x2 if down else 0x4) << (2 if swapped else 0), 0, 0, 0, 0)
    elif sys.platform == "darwin":
        import Quartz

        kind = Quartz.kCGEventLeftMouseDown if down else Quartz.kCGEventLeftMouseUp
        event = Quartz.CGEventCreateMouseEvent(None, kind, (x, y), Quartz.kCGMouseButtonLeft)
        Quartz.CGEventPost(Quartz.kCGHIDEventTap, event)
    else:
        from Xlib import X
        from Xlib.ext.xtest import fake_input

        fake_input(_display(), X.MotionNotify, x=x, y=y)
        fake_input(_display(), X.ButtonPress if down else X.ButtonRelease, 1)
        _display().sync()


def click(x: int, y: int) -> None:
    set_button(x, y, down=True)
    set_button(x, y, down=False)


@cache
def _display() -> Any:
    from Xlib.display import Display

    return Display()
