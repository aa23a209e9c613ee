"""The probability that each recording calls each picture to mind as its guess."""

import numpy as np

_GROWTH = 8  # rows and columns that are added at a time, as adding any copies the table
_MOST_WAITING = 24  # new guesses that wait to be added to the table together


class GuessTable:
    """Arguments and results end in the axes (blocks, settings), as everywhere in a `Memory`.

    A new guess passes to every recording that sounds alike, so each screen changes the whole table. That is
    slow, and so the changes of several screens wait. For each block and setting, the table is
    `kept * settled + shares.T @ waiting`, and those four arrays start with the axes (blocks, settings).
    """

    def __init__(self, blocks: int, settings: int) -> None:
        self._settled = np.zeros((blocks, settings, 0, 0), np.float32)  # (..., recordings, pictures)
        self._kept = np.zeros((blocks, settings, 1, 0), np.float32)  # (..., 1, recordings)
        self._shares = np.zeros((blocks, settings, 0, 0), np.float32)  # (..., guesses, recordings)
        self._waiting = np.zeros((blocks, settings, 0, 0), np.float32)  # (..., guesses, pictures)
        self._faded = np.ones((blocks, settings), np.float32)  # a further factor, until the next change
        self._blocks = np.arange(blocks)

    def fade(self, kept: np.ndarray) -> None:
        self._faded *= kept

    def reject(self, word: np.ndarray, picture: np.ndarray) -> None:
        self._make_room(len(word), len(picture))
        self._settle()
        self._settled *= 1 - self._by_recording(word[None]).mT * self._by_picture(picture[None])

    def read(self, rows: np.ndarray, seen_as: np.ndarray, recordings: int) -> tuple[np.ndarray, np.ndarray]:
        """The guesses of the recordings in `rows`, and every recording's chance of naming each picture shown.

        Their shapes are (words, pictures met, ...) and (pictures, recordings met, ...).
        """
        self._make_room(recordings, seen_as.shape[1])
        blocks, pictures = self._blocks, self._by_picture(seen_as).mT
        settled = self._settled[blocks, :, rows] * self._kept[blocks, :, :, rows]  # (places, blocks, ...)
        shares = self._shares[blocks, :, :, rows]
        guesses = settled.transpose(1, 2, 0, 3) + shares.transpose(1, 2, 0, 3) @ self._waiting
        named = (self._settled @ pictures).mT * self._kept + (self._waiting @ pictures).mT @ self._shares
        return self._outward(guesses[..., : seen_as.shape[1]]), self._outward(named[..., :recordings])

    def replace(self, rows: np.ndarray, guesses: np.ndarray, replaced: np.ndarray, new: np.ndarray) -> None:
        """Give these recordings their `guesses`. Then each place's `new` guess takes a share of every row."""
        blocks, kept = self._blocks, 1 - replaced.sum(axis=0)
        faded = self._by_recording((kept * self._faded)[None])
        self._faded[:] = 1
        self._kept *= faded
        self._shares *= faded
        self._settled[blocks, :, rows] = self._by_picture(guesses).transpose(2, 0, 1, 3)
        self._kept[blocks, :, 0, rows], self._shares[blocks, :, :, rows] = kept[rows, blocks], 0
        self._shares = np.concatenate([self._shares, self._by_recording(replaced)], axis=2)
        self._waiting = np.concatenate([self._waiting, self._by_picture(new)], axis=2)
        if self._waiting.shape[2] >= min(_MOST_WAITING, self._settled.shape[3] // 2):
            self._settle()

    def _settle(self) -> None:
        self._settled *= self._kept.mT
        self._settled += self._shares.mT @ self._waiting
        self._kept[:], self._shares, self._waiting = 1, self._shares[:, :, :0], self._waiting[:, :, :0]

    def _make_room(self, recordings: int, pictures: int) -> None:
        rows, columns = (
            max(-(-(needed - there) // _GROWTH) * _GROWTH, 0)
            for needed, there in zip((recordings, pictures), self._settled.shape[2:], strict=True)
        )
        if rows or columns:
            self._settle()
            self._settled = np.pad(self._settled, [(0, 0), (0, 0), (0, rows), (0, columns)])
            blocks, settings, rows, columns = self._settled.shape
            self._kept = np.ones((blocks, settings, 1, rows), np.float32)
            self._shares, self._waiting = (
                np.zeros((blocks, settings, 0, n), np.float32) for n in (rows, columns)
            )

    def _by_recording(self, values: np.ndarray) -> np.ndarray:
        return _inward(values, self._settled.shape[2])

    def _by_picture(self, values: np.ndarray) -> np.ndarray:
        return _inward(values, self._settled.shape[3])

    def _outward(self, values: np.ndarray) -> np.ndarray:
        return np.multiply(values.transpose(2, 3, 0, 1), self._faded, order="C")


def _inward(values: np.ndarray, width: int) -> np.ndarray:
    """(places, rows, blocks, settings) as (blocks, settings, places, width), filled up with zeros."""
    places, rows, *last = values.shape
    matrices = np.zeros((*last, places, width), np.float32)
    matrices[..., :rows] = values.transpose(2, 3, 0, 1)
    return matrices
