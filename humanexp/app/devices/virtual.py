"""An unseen screen and an unheard speaker, on Linux. Each yields the variables that select it."""

import ctypes
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from yoked_core.errors import YokedError

_START_S = 60
_PR_SET_PDEATHSIG = 1


@contextmanager
def virtual_screen(width: int = 1280, height: int = 800) -> Iterator[dict[str, str]]:
    options = ["-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp", "-noreset"]
    with _server(["Xvfb", *options], "xvfb", stdout=subprocess.PIPE) as server:
        number = server.stdout.readline().strip() if server.stdout else b""  # written once it is ready
        if not number:
            raise YokedError("Xvfb, the virtual screen, did not start. Run `Xvfb :99` to see why.")
        yield {"DISPLAY": f":{number.decode()}"}


@contextmanager
def virtual_speaker() -> Iterator[dict[str, str]]:
    """Its sound can be recorded from the PulseAudio source silent.monitor."""
    with tempfile.TemporaryDirectory(prefix="yoked-") as name:
        socket, alsa = Path(name, "socket"), Path(name, "alsa.conf")
        alsa.write_text("pcm.default { type pulse }\nctl.default { type pulse }\n", encoding="utf-8")
        command = [
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("-L", "module-null-sink sink_name=silent rate=48000 norewinds=1"),
            *("-L", f'module-native-protocol-unix auth-anonymous=1 socket="{socket}"'),
        ]
        own = {"HOME": name, "XDG_RUNTIME_DIR": name, "XDG_CONFIG_HOME": name}
        with _server(command, "pulseaudio libasound2-plugins", env={**os.environ, **own}) as server:
            deadline = time.monotonic() + _START_S
            while not socket.exists():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise YokedError("PulseAudio did not start. Run `pulseaudio -n -v` to see why.")
                time.sleep(0.01)
            yield {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(alsa)}


@contextmanager
def _server(command: Sequence[str], packages: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    if shutil.which(command[0]) is None:
        raise YokedError(f"{command[0]} is not installed. Run: sudo apt-get install {packages}")
    prctl = ctypes.CDLL(None).prctl
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),  # it ends even if we are killed
        **options,
    ) as server:
        try:
            yield server
        finally:
            server.terminate()
