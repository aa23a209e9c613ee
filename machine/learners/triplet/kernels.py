"""The parts of a transfer step that Numba compiles, so that each reads its arrays only once.

A branch's inputs are the anchor, the other positives and then a negative for each triplet.
"""

import numpy as np
from numba import njit

_compiled = njit(cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")

Embedded = tuple[np.ndarray, np.ndarray]  # unit vectors (outputs, inputs), and the lengths that they had
Gradient = tuple[np.ndarray, np.ndarray]  # the inputs that have one, and d loss / d output (those, outputs)
Trained = tuple[np.ndarray, np.ndarray, np.ndarray]  # parameters, and Adam's two moments


@_compiled
def drop_out(table: np.ndarray, rows: np.ndarray, kept: np.ndarray) -> np.ndarray:
    inputs = np.empty(kept.shape, table.dtype)
    for number, row in enumerate(rows):
        for unit in range(table.shape[1]):
            inputs[number, unit] = table[row, unit] * kept[number, unit]
    return inputs


@_compiled
def normalise(outputs: np.ndarray, bias: np.ndarray) -> Embedded:
    """Add the bias to `outputs`, (outputs, inputs), and scale each column to unit length, in place."""
    lengths = np.zeros(outputs.shape[1], outputs.dtype)
    for row in range(len(outputs)):
        for column in range(len(lengths)):
            outputs[row, column] += bias[row]
            lengths[column] += outputs[row, column] * outputs[row, column]
    for column in range(len(lengths)):
        lengths[column] = np.sqrt(lengths[column])
    for row in range(len(outputs)):
        for column in range(len(lengths)):
            outputs[row, column] /= lengths[column]
    return outputs, lengths


@_compiled
def triplet_gradients(
    image: Embedded, audio: Embedded, positives: np.ndarray, margin: float, hinges: np.ndarray
) -> tuple[Gradient, Gradient]:
    """Write each triplet's loss into `hinges`, (2, triplets). Each branch has the other's anchor."""
    picture, word = image[0][:, 0].copy(), audio[0][:, 0].copy()
    by_image, pull_on_word = _compare(image[0], word, positives[0], margin, hinges[0])
    by_audio, pull_on_picture = _compare(audio[0], picture, positives[1], margin, hinges[1])
    return _back(image, by_image, word, pull_on_picture), _back(audio, by_audio, picture, pull_on_word)


@_compiled
def _compare(
    units: np.ndarray, anchor: np.ndarray, positives: np.ndarray, margin: float, hinges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of the mean loss of both branches by each input's cosine, and by `anchor`."""
    triplets, inputs = len(hinges), units.shape[1]
    cosines, slopes = np.zeros(inputs, units.dtype), np.zeros(inputs, units.dtype)
    for row in range(len(units)):
        for column in range(inputs):
            cosines[column] += anchor[row] * units[row, column]
    for triplet, positive in enumerate(positives):
        negative = inputs - triplets + triplet
        # Between unit vectors, equation 1 is 2 cos - 2.
        hinges[triplet] = max(0, 2 * (cosines[negative] - cosines[positive]) + margin)
        if hinges[triplet] > 0:
            slopes[negative] += 1 / triplets
            slopes[positive] -= 1 / triplets
    pull = np.zeros_like(anchor)
    for row in range(len(units)):
        total = pull[row]
        for column in range(inputs):
            total += units[row, column] * slopes[column]
        pull[row] = total
    return slopes, pull


@_compiled
def _back(embedded: Embedded, slopes: np.ndarray, anchor: np.ndarray, pull: np.ndarray) -> Gradient:
    """Through the normalisation. `pull` is what the other branch's triplets add for this one's anchor."""
    units, lengths = embedded
    used = np.array([column for column in range(len(slopes)) if column == 0 or slopes[column] != 0])
    by_output = np.empty((len(used), len(units)), units.dtype)
    for number, column in enumerate(used):
        along = 0.0
        for row in range(len(units)):
            by_output[number, row] = slopes[column] * anchor[row] + (column == 0) * pull[row]
            along += by_output[number, row] * units[row, column]
        for row in range(len(units)):
            by_output[number, row] = (by_output[number, row] - along * units[row, column]) / lengths[column]
    return used, by_output


@_compiled
def descend(
    weight: Trained, inputs: np.ndarray, used: np.ndarray, by_output: np.ndarray, constants: np.ndarray
) -> None:
    """One step of Adam, in which each row of the gradient is used while it is still in the cache.

    `constants` are 1 - beta for each moment, and the step size and epsilon with their bias corrected.
    """
    values, mean, square = weight
    first, second, rate, epsilon = constants
    gradient = np.zeros(inputs.shape[1], inputs.dtype)
    last = len(used) - 1
    for row in range(len(values)):
        for at in range(0, len(used), 4):  # four inputs a pass, of which any past the last count for nothing
            a, b, c, d = at, min(at + 1, last), min(at + 2, last), min(at + 3, last)
            by_a, by_b = by_output[a, row], by_output[b, row] * (b > a)
            by_c, by_d = by_output[c, row] * (c > b), by_output[d, row] * (d > c)
            a, b, c, d = used[a], used[b], used[c], used[d]
            for unit in range(len(gradient)):
                gradient[unit] += (
                    by_a * inputs[a, unit]
                    + by_b * inputs[b, unit]
                    + by_c * inputs[c, unit]
                    + by_d * inputs[d, unit]
                )
        for unit in range(len(gradient)):
            slope, gradient[unit] = gradient[unit], 0
            moment = mean[row, unit] + first * (slope - mean[row, unit])
            power = square[row, unit] + second * (slope * slope - square[row, unit])
            mean[row, unit], square[row, unit] = moment, power
            values[row, unit] -= rate * moment / (np.sqrt(power) + epsilon)
