"""A word and its phonemes, in CMUdict's ARPAbet: "B AH0 N AE1 N AH0"."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne


def _table(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in text.split())


CONSONANTS = _table(
    "B=b CH=tʃ D=d DH=ð F=f G=ɡ HH=h JH=dʒ K=k L=l M=m N=n NG=ŋ P=p R=ɹ S=s SH=ʃ T=t TH=θ V=v W=w Y=j Z=z "
    "ZH=ʒ"
)
# A Piper voice knows only the symbols that eSpeak wrote for its training text. That is the British set for
# many American voices too, so the voice's configuration picks the table and its accent does not.
AMERICAN_VOWELS = _table(
    "AA=ɑː AE=æ AH=ʌ AH0=ə AO=ɔː AW=aʊ AY=aɪ EH=ɛ ER=ɜː ER0=ɚ EY=eɪ IH=ɪ IY=iː IY0=i OW=oʊ OY=ɔɪ UH=ʊ UW=uː"
)
BRITISH_VOWELS = AMERICAN_VOWELS | _table("AA=ɒ AE=a ER0=ə OW=əʊ")
_BRITISH_BEFORE_R = _table("AA=ɑː EH=eə IH=iə IY=iə UH=ʊə")
_STRESS_MARKS = {"0": "", "1": "ˈ", "2": "ˌ"}
PHONES = frozenset(CONSONANTS) | {vowel[:2] + stress for vowel in AMERICAN_VOWELS for stress in "012"}
_LETTERS = {phone: chr(65 + n) for n, phone in enumerate(sorted({phone.rstrip("012") for phone in PHONES}))}

Phones = tuple[str, ...]


@dataclass(frozen=True)
class Word:
    """With no `phones`, the pronunciation is worked out from the spelling."""

    spelling: str
    phones: Phones = ()


def is_vowel(phone: str) -> bool:
    return phone[-1].isdigit()


def syllables(phones: Sequence[str]) -> int:
    return sum(map(is_vowel, phones))


def sound(phones: Sequence[str]) -> str:
    """One character a phoneme, stress aside, so that string distances count phonemes."""
    return "".join(_LETTERS[phone.rstrip("012")] for phone in phones)


def within(own: str, others: Sequence[str], distance: int) -> bool:
    """Whether one `sound` becomes any of `others` by adding, dropping or changing so many phonemes."""
    return extractOne(own, others, scorer=Levenshtein.distance, score_cutoff=distance) is not None


def to_ipa(phones: Sequence[str], *, american: bool) -> str:
    """The phonemes as eSpeak's American or British English writes them."""
    vowels = AMERICAN_VOWELS if american else BRITISH_VOWELS
    ahead = [*phones, "", ""]
    symbols = []
    for n, phone in enumerate(phones):
        before_vowel = bool(ahead[n + 1]) and is_vowel(ahead[n + 1])
        if not is_vowel(phone):
            silent = phone == "R" and not american and not before_vowel
            symbols.append("" if silent else CONSONANTS[phone])
            continue
        symbol = vowels.get(phone, vowels[phone[:2]])
        if not american and ahead[n + 1] == "R" and not (ahead[n + 2] and is_vowel(ahead[n + 2])):
            symbol = _BRITISH_BEFORE_R.get(phone[:2], symbol)
        elif not american and phone[:2] == "AA" and not ahead[n + 1]:
            symbol = "ɑː"
        elif phone == "IY0" and ahead[n + 1] and not before_vowel:
            symbol = vowels["IY"]  # the voices swallow the short one before a consonant
        linking_r = "ɹ" if phone[:2] == "ER" and before_vowel else ""
        symbols.append(_STRESS_MARKS[phone[2]] + symbol + linking_r)
    return "".join(symbols)


def to_flite(phones: Sequence[str]) -> str:
    """Flite's phones, which have a schwa of their own and no secondary stress."""
    return " ".join("ax0" if phone == "AH0" else phone.lower().replace("2", "1") for phone in phones)
