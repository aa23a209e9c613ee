import re

import av
import numpy as np
import pyloudnorm
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from yoked_core.errors import YokedError
from yoked_stimuli.audio import LOUDNESS, RATE, load_audio, loudness, normalise
from yoked_stimuli.decoding import read_audio


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.WAV", 8000, 1, "PCM_U8"),
        ("a.wav", 96000, 6, "FLOAT"),
        ("a.wav", 11025, 1, "ULAW"),
        ("a.flac", 44100, 2, "PCM_24"),
        ("a.aiff", 22050, 2, "PCM_16"),
        ("a.ogg", 32000, 1, "VORBIS"),
        ("a.mp3", 44100, 2, "MPEG_LAYER_III"),
    ],
)
def test_any_format_gives_the_same_sound(tmp_path, voice, save, name, rate, channels, subtype):
    padded = np.pad(voice(1, rate=rate), rate // 2)
    path = save(tmp_path / name, np.tile(padded[:, None], channels), rate, subtype=subtype)
    heard, expected = load_audio(path), normalise(voice(1, rate=RATE), RATE)
    assert heard.dtype == np.float32
    assert len(heard) / RATE == pytest.approx(len(expected) / RATE, abs=0.08)
    assert signal.correlate(heard, expected).max() / (expected @ expected) == pytest.approx(1, abs=0.06)
    assert read_audio(path).clipped == 0


@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [
        *(("a.wav", subtype, 2) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        ("a.caf", "ALAC_16", 8),
        ("a.ogg", "VORBIS", 10),
    ],
)
def test_every_sample_format_gives_the_values_that_soundfile_reads(
    tmp_path, voice, save, name, subtype, channels
):
    path = save(tmp_path / name, np.outer(voice(1), np.linspace(0.5, 1, channels)), subtype=subtype)
    expected = soundfile.read(path)[0].mean(axis=1)
    assert np.allclose(read_audio(path).samples[: len(expected)], expected, rtol=0, atol=1e-6)


def test_two_recordings_of_different_rates_joined_in_one_file_are_refused(tmp_path, voice, save):
    parts = [save(tmp_path / "a.mp3", voice(1, rate=rate), rate).read_bytes() for rate in (32000, 48000)]
    with pytest.raises(YokedError, match="is corrupt"):
        read_audio(save(tmp_path / "a.mp3", b"".join(parts)))


@given(gain=st.floats(0.005, 1.9), word=st.integers(0, 99))
def test_loudness_is_equal_by_an_outside_meter(voice, gain, word):
    samples = normalise(gain * np.tile(voice(word), 3) + 0.05, 16000)
    assert pyloudnorm.Meter(RATE).integrated_loudness(samples) == pytest.approx(LOUDNESS, abs=0.5)
    assert samples[0] == samples[-1] == 0


def test_room_noise_is_trimmed_and_a_soft_consonant_is_not(voice):
    rng = np.random.default_rng(0)
    word = np.concatenate([rng.normal(0, 0.004, 2400), voice(1)])
    quiet_room = np.pad(word, 16000) + rng.normal(0, 0.0002, len(word) + 32000)
    noisy_room = np.pad(voice(1), 16000) + rng.normal(0, 0.01, len(voice(1)) + 32000)
    assert len(normalise(quiet_room, 16000, 16000)) == pytest.approx(len(word), abs=800)
    assert len(normalise(noisy_room, 16000, 16000)) == pytest.approx(len(voice(1)), abs=800)


@pytest.mark.parametrize("other", [0, -1])
def test_a_dead_or_inverted_channel_leaves_the_word(tmp_path, voice, save, other):
    path = save(tmp_path / "a.wav", np.stack([other * voice(1), voice(1)], axis=1))
    assert abs(np.corrcoef(read_audio(path).samples, voice(1))[0, 1]) > 0.99


@pytest.mark.parametrize(("name", "level"), [("a.wav", 1), ("a.flac", 0.3), ("a.mp3", 1), ("a.ogg", 1)])
def test_clipping_is_found_even_when_turned_down_or_compressed(tmp_path, voice, save, name, level):
    assert read_audio(save(tmp_path / name, level * np.clip(12 * voice(1), -1, 1))).clipped > 0.05


@pytest.mark.parametrize("level", [0.003, 0.3, 1])
def test_a_clean_tone_is_not_clipped(tmp_path, save, level):
    tone = level * np.sin(2 * np.pi * 220 * np.arange(24000) / 48000)
    assert read_audio(save(tmp_path / "a.wav", tone, 48000)).clipped == 0


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(8000), "is silent"),
        (np.full(8000, 0.2), "is silent"),
        (np.random.default_rng(0).normal(0, 1e-4, 8000), "is silent"),
        (np.zeros(10), "too short"),
        (np.full(8000, np.nan), "is corrupt"),
        (np.zeros(16000 * 31), "limit of 30 s"),
    ],
)
def test_a_recording_with_no_word_is_named(tmp_path, save, samples, cause):
    with pytest.raises(YokedError, match=rf"a\.wav .*{cause}"):
        load_audio(save(tmp_path / "a.wav", samples, subtype="FLOAT"))


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.ogg", "a.mp3"])
@given(share=st.floats(0, 0.8))
def test_a_file_that_breaks_off_is_named(tmp_path, voice, save, name, share):
    data = save(tmp_path / name, voice(1)).read_bytes()
    try:
        assert read_audio(save(tmp_path / name, data[: int(share * len(data)) | 1])).wrong_length
    except YokedError as error:
        assert name in str(error)


@pytest.mark.parametrize("stated", [0, 60_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_whole_wav_whose_header_has_the_wrong_length_is_read_whole(tmp_path, voice, save, stated):
    data = save(tmp_path / "a.wav", voice(1)).read_bytes()
    wrong = save(tmp_path / "b.wav", data[:40] + stated.to_bytes(4, "little") + data[44:])
    assert np.array_equal(read_audio(wrong).samples, read_audio(tmp_path / "a.wav").samples)


def test_a_header_that_would_cut_the_word_is_refused(tmp_path, voice, save):
    data = save(tmp_path / "a.wav", voice(1)).read_bytes()
    with pytest.raises(YokedError, match=r"breaks off after 0\.25 s.*header has the wrong length"):
        read_audio(save(tmp_path / "a.wav", data[:40] + (8000).to_bytes(4, "little") + data[44:]))


@pytest.mark.parametrize("mode", ["CONSTANT", "VARIABLE"])
def test_a_tagged_mp3_that_states_no_length_is_read_to_its_end(tmp_path, voice, save, mode):
    word = np.concatenate([np.random.default_rng(0).normal(0, 0.1, 4000), voice(1, rate=44100)])
    data = save(tmp_path / "a.mp3", word, 44100, bitrate_mode=mode, compression_level=0.5).read_bytes()
    frames = data[data.index(data[:2], re.search(b"Xing|Info", data).end() + 140) :]
    tag = b"ID3\x03\0\0\0\0\x10\0" + bytes(2048)
    assert len(word) <= len(read_audio(save(tmp_path / "a.mp3", tag + frames)).samples) < len(word) + 3000


def encoded(path, word, codec, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(word[None], "flt", "mono")
        frame.rate = RATE
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.aac", "aac"), ("a.m4a", "alac")])
def test_what_phones_and_macs_record(tmp_path, voice, name, codec):
    word = voice(1, rate=RATE).astype(np.float32)
    heard = read_audio(encoded(tmp_path / name, word, codec))
    assert signal.correlate(heard.samples, word).max() / (word @ word) == pytest.approx(1, abs=0.05)
    assert not heard.wrong_length


def test_the_padding_that_apples_tag_declares_is_no_wrong_length(tmp_path, voice, save):
    def atom(kind, body):
        return (8 + len(body)).to_bytes(4, "big") + kind + body

    word = np.pad(voice(1, rate=RATE), 2112).astype(np.float32)
    data = bytearray(encoded(tmp_path / "a.m4a", word, "aac", use_editlist="0").read_bytes())
    fields = atom(b"mean", bytes(4) + b"com.apple.iTunes") + atom(b"name", bytes(4) + b"iTunSMPB")
    padding = f" 00000000 {2112:08X} {1000:08X} {len(word) - 2112:016X}".encode()
    tag = atom(b"----", fields + atom(b"data", b"\0\0\0\1" + bytes(4) + padding))
    for holder in (b"moov", b"udta", b"meta", b"ilst"):  # each runs to the end of the file
        start = data.rindex(holder) - 4
        data[start : start + 4] = (len(data) - start + len(tag)).to_bytes(4, "big")
    heard = read_audio(save(tmp_path / "b.m4a", bytes(data) + tag))
    assert not heard.wrong_length


def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path, voice, save):
    data = save(tmp_path / "a.wav", voice(1)).read_bytes()
    title = b"LIST\x12\0\0\0INFOINAM\6\0\0\0" + "Zoé 1\0".encode("latin-1")
    tagged = save(tmp_path / "b.wav", data[:36] + title + data[36:])
    assert np.array_equal(read_audio(tagged).samples, read_audio(tmp_path / "a.wav").samples)


def test_a_playlist_is_not_followed(tmp_path, voice, save):
    save(tmp_path / "a.wav", voice(1))
    with pytest.raises(YokedError, match="not a recording"):
        read_audio(save(tmp_path / "b.wav", b"ffconcat version 1.0\nfile a.wav\n"))


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize("pause_s", [0, 0.33, 2.1])
def test_loudness_agrees_with_pyloudnorms_meter(voice, rate, pause_s):
    word = np.pad(voice(3, rate=rate), (0, round(pause_s * rate)))
    looped = np.tile(word, int(np.ceil(1.2 * rate / len(word))))
    expected = pyloudnorm.Meter(rate, overlap=0.5).integrated_loudness(looped)
    assert loudness(word, rate) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("tail", [b"_PMX\x88\x13\0\0", b"LIST\x88\x13\0\0", b"ID3\4\0\0\0\0"])
def test_metadata_after_the_samples_is_no_wrong_header(tmp_path, voice, save, tail):
    path = save(tmp_path / "a.wav", voice(1)[:-800])
    clean = read_audio(path)
    tagged = read_audio(save(path, path.read_bytes() + tail + b" " * 5000))
    assert not tagged.wrong_length and np.array_equal(tagged.samples, clean.samples)
