"""One sound stream, open for the whole session, that plays one recording at a time.

It uses sounddevice directly. PsychoPy's wrapper of it mixes overlapping sounds, alters their samples, and
starts one by comparing Python's clock with the driver's, which need not share a zero.
"""

import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yoked_core.errors import YokedError

Samples = NDArray[np.float32]

_BLOCK = 128
_LATENCY_S = 0.016
_SILENT_S = 5.0  # a stream that asks for nothing for this long has lost its device


@dataclass
class Playback:
    samples: Samples
    position: int = 0
    dropouts: int = 0


class Mixer:
    """Fills the stream's blocks. `wanted` is the one thing that the app's thread writes."""

    def __init__(self) -> None:
        self.wanted: Playback | None = None
        self.blocks = 0
        self._current: Playback | None = None

    def fill(self, out: Samples, frames: int, _time: Any, status: Any) -> None:  # out: frames × channels
        self.blocks += 1
        out.fill(0)
        wanted = self.wanted
        if self._current and self._current is not wanted:  # an abrupt end would click
            tail = self._current.samples[self._current.position :][:frames]
            out[: len(tail), :2] += (tail * np.linspace(1, 0, len(tail)))[:, None]
        self._current = wanted
        if wanted:
            block = wanted.samples[wanted.position :][:frames]
            out[: len(block), :2] += block[:, None]
            wanted.dropouts += bool(status.output_underflow and wanted.position and len(block))
            wanted.position += frames


class Speaker:
    def __init__(self, rate: int, device: str = "") -> None:
        self.rate = rate
        self._mixer = Mixer()
        self._stream = _open(rate, device, self._mixer)
        self._lag = round(self._stream.latency * rate)
        self._alive = (0, time.monotonic())
        try:
            self.play(np.zeros(_BLOCK, np.float32))
            while not self.ended():  # a device that opens but never plays is found now
                time.sleep(0.002)
        except YokedError:
            self.close()
            raise

    def play(self, samples: Samples) -> None:
        self._alive = (self._mixer.blocks, time.monotonic())
        self._mixer.wanted = Playback(samples)

    def stop(self) -> None:
        self._mixer.wanted = None

    def ended(self) -> Playback | None:
        """The playback that has just left the speaker whole, once."""
        playback = self._mixer.wanted
        if playback is None:
            return None
        if playback.position >= len(playback.samples) + self._lag:
            self.stop()
            return playback
        if self._mixer.blocks != self._alive[0]:
            self._alive = (self._mixer.blocks, time.monotonic())
        elif time.monotonic() - self._alive[1] > _SILENT_S:
            raise YokedError(
                "The sound device has stopped playing. Plug it in again, then run the same command."
            )
        return None

    def describe(self) -> dict[str, object]:
        import sounddevice

        device = sounddevice.query_devices(self._stream.device)
        return {
            "device": device["name"],
            "system": sounddevice.query_hostapis(device["hostapi"])["name"],
            "rate": self.rate,
            "latency_s": round(self._stream.latency, 4),
        }

    def close(self) -> None:
        self._stream.close()


def output_devices() -> list[dict[str, Any]]:
    """The default comes first."""
    try:
        import sounddevice
    except OSError as error:
        raise YokedError(f"Sound is not available ({error}). Install the package libportaudio2.") from error
    systems = sounddevice.query_hostapis()
    # Windows lists each device under several sound systems, and its default one is about 100 ms late.
    quick = [s for s in systems if sys.platform == "win32" and "WASAPI" in s["name"] and s["devices"]]
    default = quick[0]["default_output_device"] if quick else sounddevice.default.device[1]
    devices = [
        {**device, "wasapi": bool(quick)}
        for device in sounddevice.query_devices()
        if device["max_output_channels"] and (not quick or device["index"] in quick[0]["devices"])
    ]
    return sorted(devices, key=lambda device: device["index"] != default)


def _open(rate: int, wanted: str, mixer: Mixer) -> Any:
    devices = output_devices()
    if not devices:
        raise YokedError("There is no sound device. Plug in headphones or speakers, and try `yoked check`.")
    device = next((device for device in devices if wanted.casefold() in device["name"].casefold()), None)
    if device is None:
        raise YokedError(
            f"session.sound_device in study.toml is '{wanted}', and no device has that in its name. "
            f"Plug it in, or choose from: {'; '.join(device['name'] for device in devices)}."
        )
    import sounddevice

    try:
        stream = sounddevice.OutputStream(
            samplerate=rate,
            blocksize=_BLOCK,
            device=device["index"],
            channels=min(2, device["max_output_channels"]),
            latency=_LATENCY_S,
            extra_settings=sounddevice.WasapiSettings(auto_convert=True) if device["wasapi"] else None,
            callback=mixer.fill,
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        raise YokedError(
            f"The sound device '{device['name']}' cannot play ({error}). "
            "Close other programs that use it, or set session.sound_device in study.toml."
        ) from error
    return stream
