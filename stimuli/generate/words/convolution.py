"""Rewrites the convolutions of a voice's vocoder, where nearly all its time goes, into faster equivalents.

The samples stay the same but for rounding.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

_TILE = 24  # samples
_LONG = range(5, 12)  # taps; a shorter kernel saves too little, and a longer one leaves too little of a tile
_LEAST_WORK = 440  # taps times channels; under this, the transforms cost more than they save
_LEAST_OPSET = 13  # of ONNX's operators, for those below
_LEAST_FORMAT = 8  # of an ONNX file, for functions

# ONNX Runtime keeps its fastest code for two dimensions.
_PLANAR = """
Planar <pads, dilations> (signal, kernel, bias) => (result) {
    height = Constant <value = int64[1] {2}> ()
    plane = Unsqueeze (signal, height)
    planar_kernel = Unsqueeze (kernel, height)
    convolved = Conv <pads: ints = @pads, dilations: ints = @dilations> (plane, planar_kernel, bias)
    result = Squeeze (convolved, height)
}
"""

# Overlap-save multiplies the spectra of overlapping tiles, which are so short that a Fourier transform is one
# product with a matrix. A dilated convolution is several plain ones, interleaved. Piper's batch is one word.
_OVERLAP_SAVE = """
OverlapSave (signal, kernel, bias, forward, of_kernel, inverse, pads, hop, offsets, by_channel, by_tile)
=> (result) {
    zero = Constant <value = int64 {0}> ()
    two = Constant <value = int64 {2}> ()
    axis0 = Constant <value = int64[1] {0}> ()
    axis1 = Constant <value = int64[1] {1}> ()

    taps = Transpose <perm = [2, 1, 0]> (kernel)
    flat_taps = Flatten (taps)
    flat_spectra = MatMul (of_kernel, flat_taps)
    spectra = Reshape (flat_spectra, by_channel)        # (term, input channel, output channel)

    shape = Shape (signal)
    length = Gather (shape, two)
    starts = Range (zero, length, hop)
    column = Unsqueeze (starts, axis1)
    places = Add (offsets, column)                      # (place in tile, tile, dilation)
    frames = Transpose <perm = [0, 2, 1]> (signal)      # (1, time, channel)
    padded = Pad (frames, pads)
    rows = Squeeze (padded, axis0)
    tiles = Gather (rows, places)

    flat_tiles = Flatten (tiles)
    flat_terms = MatMul (forward, flat_tiles)
    terms = Reshape (flat_terms, by_channel)            # (term, tile and dilation, channel)
    products = MatMul (terms, spectra)
    flat_products = Flatten (products)
    flat_outputs = MatMul (inverse, flat_products)

    outputs = Reshape (flat_outputs, by_tile)           # (place in tile, tile, dilation and channel)
    in_order = Transpose <perm = [1, 0, 2]> (outputs)
    one_row = Flatten <axis = 0> (in_order)
    too_long = Reshape (one_row, by_channel)            # (1, time, channel)
    end = Unsqueeze (length, axis0)
    convolved = Slice (too_long, axis0, end, axis1)
    biased = Add (convolved, bias)
    result = Transpose <perm = [0, 2, 1]> (biased)
}
"""


def with_fast_convolutions(path: Path) -> bytes:
    """The ONNX model at `path`, rewritten."""
    model = onnx.load(path)
    opset = next((one.version for one in model.opset_import if not one.domain), 0)
    if opset >= _LEAST_OPSET:
        weights = {one.name: one for one in model.graph.initializer if one.data_type == one.FLOAT}
        for node in model.graph.node:
            if node.op_type == "Conv" and len(node.input) == 3 and node.input[1] in weights:
                model.graph.initializer.extend(_rewrite(node, list(weights[node.input[1]].dims)))
        header = f'<domain: "yoked", opset_import: ["": {opset}]>'
        model.functions.extend(parser.parse_function(header + text) for text in (_PLANAR, _OVERLAP_SAVE))
        model.opset_import.append(helper.make_opsetid("yoked", 1))
        model.ir_version = max(model.ir_version, _LEAST_FORMAT)
    return model.SerializeToString()


def _rewrite(node: onnx.NodeProto, shape: list[int]) -> list[onnx.TensorProto]:
    """Replace a convolution that keeps length and channels, and return the constants that it then needs."""
    settings = {one.name: helper.get_attribute_value(one) for one in node.attribute}
    channels, taps, dilation = shape[0], shape[-1], settings.get("dilations", [1])[0]
    reach = dilation * (taps // 2)
    plain = shape == [channels, channels, taps] and settings.get("group", 1) == 1
    keeps_length = taps % 2 and settings.get("strides", [1]) == [1] and settings.get("pads") == [reach] * 2
    if not (plain and keeps_length and taps > 1):
        return []
    node.domain = "yoked"
    del node.attribute[:]
    if taps not in _LONG or taps * channels < _LEAST_WORK:
        node.op_type = "Planar"
        node.attribute.append(helper.make_attribute("pads", [0, reach, 0, reach]))
        node.attribute.append(helper.make_attribute("dilations", [1, dilation]))
        return []
    constants = [
        *_transforms(taps),
        np.array([0, reach, 0, 0, _TILE * dilation, 0]),
        np.array((_TILE - taps + 1) * dilation),
        np.arange(_TILE * dilation).reshape(_TILE, 1, dilation),
        np.array([0, -1, channels]),
        np.array([0, -1, dilation * channels]),
    ]
    node.op_type = "OverlapSave"
    node.input.extend(f"{node.output[0]}/constant{number}" for number in range(len(constants)))
    return list(map(numpy_helper.from_array, constants, node.input[3:]))


def _transforms(taps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Real matrices by which a tile's outputs are `inverse @ ((forward @ tile) * (of_kernel @ kernel))`.

    A complex product takes three real terms, by Gauss's method: with k = (a + b)c, m = a(d - c) and
    n = b(c + d), (a + bi)(c + di) is (k - n) + (k + m)i. The first and last frequencies need k alone.
    """
    dft = np.fft.rfft(np.eye(_TILE), axis=0)
    a, b = dft.real, dft.imag
    c, d = a[:, :taps], -b[:, :taps]  # the conjugate, as a network's convolution does not reverse its kernel
    real, imaginary = (np.fft.irfft(unit * np.eye(len(dft)), axis=0).T for unit in (1, 1j))
    forward, of_kernel, inverse = (
        np.concatenate([k, m[1:-1], n[1:-1]], dtype=np.float32)
        for k, m, n in ((a + b, a, b), (c, d - c, c + d), (real + imaginary, imaginary, -real))
    )
    return forward, of_kernel, inverse.T[: _TILE - taps + 1]  # the other outputs wrap round the tile
