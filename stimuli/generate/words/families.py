"""Families of pseudowords that differ in a set number of phonemes, such as minimal pairs."""

import random
from collections.abc import Sequence

from yoked_core.errors import YokedError
from yoked_stimuli.generate.words.inventing import SHAPES, invent, is_usable, spell
from yoked_stimuli.generate.words.word import Word, sound, within

_FROM_OTHER_FAMILIES = 3  # phonemes at least
_ATTEMPTS = 40  # for each member, before its family is given up for another


def word_families(distances: Sequence[int], size: int, seed: int) -> list[list[Word]]:
    """A family of `size` words for each of `distances`, any two of which differ in just that many phonemes.

    A family's words differ in the same places. Those are consonants or the stressed vowel, since listeners
    hardly tell weak vowels apart.
    """
    rng = random.Random(f"families {seed}")
    heads = invent(len(distances) * size, seed)
    families: list[list[Word]] = []
    spelt: set[str] = set()
    sounds: list[str] = []
    for distance in distances:
        grown = (_grow(head, size, distance, sounds, rng) for head in heads)
        family = next((one for one in grown if one and spelt.isdisjoint(w.spelling for w in one)), None)
        if family is None:
            raise YokedError(f"Seed {seed} gives only {len(families)} families of words. Ask for fewer.")
        families.append(family)
        spelt |= {word.spelling for word in family}
        sounds += [sound(word.phones) for word in family]
    return families


def _grow(head: Word, size: int, distance: int, others: list[str], rng: random.Random) -> list[Word]:
    """A family of `size` words made from `head`, or an empty one if too few of them are usable."""
    shape = next(shape for shape in SHAPES if _fits(head, shape))
    places = rng.sample([n for n, phone in enumerate(head.phones) if phone[-1] not in "02"], distance)
    family: list[Word] = []
    for attempt in range(_ATTEMPTS * size):
        phones = list(head.phones)
        for place in places if attempt else ():
            used = {word.phones[place] for word in family}
            phones[place] = rng.choice([phone for phone in shape[place].values() if phone not in used])
        word, own = spell(shape, phones), sound(phones)
        if (
            not within(own, others, _FROM_OTHER_FAMILIES - 1)
            and not within(own, [sound(member.phones) for member in family], distance - 1)
            and all(word.spelling != member.spelling for member in family)
            and is_usable(word, "fresh")
        ):
            family.append(word)
            if len(family) == size:
                return family
    return []


def _fits(word: Word, shape: Sequence[dict[str, str]]) -> bool:
    slots = zip(word.phones, shape, strict=False)
    return len(shape) == len(word.phones) and all(phone in slot.values() for phone, slot in slots)
