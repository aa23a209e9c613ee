"""The strengths of the pairs that have shared a screen. Every other pair has none, and costs no time."""

import numpy as np

from yoked_machine.learners.recognition.moments import Moment


class PairTable:
    """Arguments and results end in the axes (blocks, settings), as everywhere in a `Memory`."""

    def __init__(self, blocks: int, settings: int) -> None:
        self._strengths = np.zeros((0, settings), np.float32)  # the pairs of all blocks, in the order met
        self._pairs: dict[int, int] = {}  # the place of each, under one number for its word and picture
        self._words, self._pictures = np.zeros((2, 0), np.int32)  # of each pair, as row × blocks + block
        self._blocks = blocks

    def fade(self, kept: np.ndarray) -> None:
        self._strengths *= kept.take(self._words % self._blocks, axis=0)

    def reject(self, word: np.ndarray, picture: np.ndarray) -> None:
        self._strengths *= 1 - _at(word, self._words) * _at(picture, self._pictures)

    def extinguish(self, heard: np.ndarray, seen: np.ndarray) -> None:
        """Each pair loses the difference between its word's share in `heard` and its picture's in `seen`."""
        lost = _at(heard, self._words)
        lost -= _at(seen, self._pictures)
        self._strengths *= np.subtract(1, np.abs(lost, out=lost), out=lost)

    def add(self, moment: Moment, gains: np.ndarray) -> None:
        """`gains` is (words, pictures, ...), for the pairs on the screen."""
        word, picture, block = np.nonzero(moment.words.rows[:, None] * moment.pictures.rows)
        words = moment.words.rows[word, block] * self._blocks + block
        pictures = moment.pictures.rows[picture, block] * self._blocks + block
        keys = (words.astype(np.int64) << 32 | pictures).tolist()
        places = np.array([self._pairs.setdefault(key, len(self._pairs)) for key in keys], dtype=int)
        self._strengths, self._words, self._pictures = (
            _lengthened(each, len(self._pairs)) for each in (self._strengths, self._words, self._pictures)
        )
        self._words[places], self._pictures[places] = words, pictures
        self._strengths[places] += gains[word, picture, block]

    def read(self, words: np.ndarray, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The strength of each pair on the screen, of each word with all pictures, and of each picture."""
        if len(words) <= len(pictures):
            return self._read(words, self._words, pictures, self._pictures)
        strength, of_picture, of_word = self._read(pictures, self._pictures, words, self._words)
        return strength.swapaxes(0, 1), of_word, of_picture

    def _read(
        self, cues: np.ndarray, cue_rows: np.ndarray, others: np.ndarray, other_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The time grows with the number of `cues`, so they are the kind that the screen has fewer of."""
        from scipy.sparse import csc_array  # slow to import, and `yoked init` reads this module

        pairs, shape = len(other_rows), others.shape[1:]
        entries = np.ones(pairs, np.float32), other_rows, np.arange(pairs + 1, dtype=np.int32)
        summing = csc_array(entries, shape=(shape[0] * self._blocks, pairs))
        evoked = np.empty((len(cues), *shape), np.float32)
        for place, cue in enumerate(cues):
            passed_on = _at(cue, cue_rows)
            passed_on *= self._strengths
            evoked[place] = (summing @ passed_on).reshape(shape)
        totals = (summing @ self._strengths).reshape(shape)
        strength = np.einsum("crbs,orbs->cobs", evoked, others)
        return strength, evoked.sum(axis=1), np.einsum("orbs,rbs->obs", others, totals)


def _lengthened(values: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([values, np.zeros((length - len(values), *values.shape[1:]), values.dtype)])


def _at(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """From (rows, blocks, settings) values, those of each pair's word or picture."""
    return values.reshape(-1, values.shape[2]).take(rows, axis=0)
