"""Gather the real recordings that `stum` is pre-trained, tuned and reported on, as folders of words.

    python benchmarks/stum_voices.py OUT DSPSPEECH_FOLDER [--share /usr/share]

DSPSPEECH_FOLDER has DSPSpeech-20, named like close_s01_1.ogg. Its English words are close, open, print,
process, project, signal, speaker and speech, and any other word is taken as Mandarin. --share has the
contents of the Debian packages that docs/stum.md names. OUT gets five folders:

    pretraining   for `yoked pretrain --voices`, a folder a source: Debian's recordings, each with its text
                  read by eSpeak NG, and DSPSpeech's English by speakers 1 to 18
    development   that English by speakers 19 to 22, and KLettres's two English speakers
    mandarin      DSPSpeech's 12 Mandarin words by speakers 23 to 34, which are only reported on
    table         17 of DSPSpeech's words by 30 speakers, one take each, for `yoked stum train`
    table-development   the other take of those words by speakers 1 to 22
"""

import argparse
import gzip
import re
import subprocess
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from joblib import Parallel, delayed

from yoked_core.errors import YokedError
from yoked_core.progress import track
from yoked_machine.protocol import SAMPLE_RATE
from yoked_stimuli.audio import load_audio, write_audio
from yoked_stimuli.importing.layouts import audio_path

ENGLISH = {"close", "open", "print", "process", "project", "signal", "speaker", "speech"}
NEAR_TWINS = {"beijingbackground", "shanghang", "yuyin"}  # of beijingcity, shanghai and yuyan
MOST_BY_A_SPEAKER = 500
LONGEST_TEXT = 45
SAID_ALIKE = re.compile("[bdfklmnprstv][aeiou]")  # in the languages of KLettres that have them, but English
UNFIT = re.compile(r"[\[(<\d]|\b(zero|one|two|three|four|five|six|seven|eight|nine)", re.IGNORECASE)
ESPEAK_VOICES = {"pt_BR": "pt-br", "nds": "de", "en": "en-us"}

Recording = tuple[str, str, str, int, Path | tuple[str, str]]  # the set, word, speaker, take and source
Reading = tuple[str, str, str, Path]  # the speaker, language, text and file


def dspspeech(folder: Path) -> Iterator[Recording]:
    for path in sorted(folder.glob("*_s*_*.*")):
        word, speaker, take = path.stem.split("_")
        number, rest = int(speaker[1:]), (word, speaker, int(take), path)
        if word in ENGLISH and number <= 22:
            yield ("pretraining/dspspeech" if number <= 18 else "development", *rest)
        if word not in ENGLISH and number > 22:
            yield ("mandarin", *rest)
        if word not in NEAR_TWINS and number <= 30 and take == "1":
            yield ("table", *rest)
        if word not in NEAR_TWINS and number <= 22 and take == "2":
            yield ("table-development", *rest)


def klettres(share: Path) -> Iterator[Reading]:
    for index in share.glob("klettres/*/sounds.xml"):
        if (language := index.parent.name) not in ("ar", "he"):  # their letters do not spell their sounds
            for sound in ElementTree.parse(index).iter("sound"):
                path = share / "klettres" / sound.attrib["file"]
                yield f"klettres-{language}", language, sound.attrib["name"].lower(), path


def tuxpaint(share: Path) -> Iterator[Reading]:
    for path in share.glob("tuxpaint/stamps/**/*_desc_??.ogg"):
        stamp, _, language = path.stem.rpartition("_desc_")
        if "symbols" not in path.parts and (texts := path.with_name(f"{stamp}.txt")).exists():
            for text in re.findall(rf"(?m)^{language}\.utf8=(.+)", texts.read_text("utf-8", "replace")):
                yield f"tuxpaint-{language}", language, text, path


def asterisk(share: Path) -> Iterator[Reading]:
    for texts in share.glob("doc/asterisk-core-sounds-??/core-sounds-??.txt.gz"):
        language, lines = texts.parent.name[-2:], gzip.decompress(texts.read_bytes()).decode(errors="replace")
        for name, text in re.findall(r"(?m)^(?!digits|letters|silence)([\w/-]+): (.+)", lines):
            for path in share.glob(f"asterisk/sounds/{language}_*/{name}.wav"):
                yield f"asterisk-{language}", language, text, path


def debian(share: Path) -> Iterator[Recording]:
    """Numerals and English digits are left out, as FSDD is reported on."""
    readings = defaultdict(dict)
    for source in (klettres, tuxpaint, asterisk):
        for speaker, language, text, path in sorted(source(share)):
            if path.exists() and 0 < len(text.strip()) <= LONGEST_TEXT and not UNFIT.search(text):
                readings[speaker.replace("_", "-")][text] = ESPEAK_VOICES.get(language, language), path
    for speaker, its in readings.items():
        shuffled = sorted(its, key=lambda text: zlib.crc32(text.encode()))
        for number, text in enumerate(shuffled[:MOST_BY_A_SPEAKER]):
            (voice, path), part = its[text], f"pretraining/{speaker.partition('-')[0]}"
            if speaker.startswith("klettres-en"):
                yield "development", text, speaker, number, path
            elif path.parent.name == "syllab" and SAID_ALIKE.fullmatch(text):
                yield part, text, speaker, 1, path
            else:
                yield part, f"{speaker}-{number}", speaker, 1, path
                yield part, f"{speaker}-{number}", "espeak", 1, (voice, text)


def write_trimmed(source: Path | tuple[str, str], out: Path) -> None:
    """`source` is a file, or one of eSpeak's voices and a text."""
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(source, tuple):
            (voice, text), source = source, Path(folder, "read.wav")
            subprocess.run(["espeak-ng", "-v", voice, "-w", source], input=text.encode(), check=True)
        try:
            write_audio(out, load_audio(source, SAMPLE_RATE), SAMPLE_RATE)
        except YokedError as error:
            print(f"Left out: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("dspspeech", type=Path)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"))
    given = parser.parse_args()
    recordings = [*dspspeech(given.dspspeech), *debian(given.share)]
    sources = {speaker.partition("-")[0] for _, _, speaker, _, _ in recordings}
    if missing := {"s01", "klettres", "tuxpaint", "asterisk"} - sources:
        parser.error(f"No recordings were found of: {', '.join(sorted(missing))}.")
    jobs = (delayed(write_trimmed)(one[4], audio_path(given.out / one[0], *one[1:4])) for one in recordings)
    for _ in track(Parallel(-1, return_as="generator")(jobs), "Trimming recordings", len(recordings)):
        pass


if __name__ == "__main__":
    main()
