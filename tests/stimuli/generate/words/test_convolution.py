import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from yoked_stimuli.generate.words.convolution import with_fast_convolutions


@pytest.mark.parametrize(
    ("channels", "taps", "dilation", "changes", "operator"),
    [
        (128, 5, 6, {}, "OverlapSave"),
        (64, 7, 3, {}, "OverlapSave"),
        (64, 11, 1, {}, "OverlapSave"),
        (64, 3, 5, {}, "Planar"),
        (64, 13, 1, {}, "Planar"),
        (64, 7, 1, {"strides": [2]}, "Conv"),
        (64, 7, 1, {"pads": [6, 0]}, "Conv"),
        (64, 7, 1, {"group": 2}, "Conv"),
    ],
)
def test_a_rewritten_convolution_gives_the_same_values(tmp_path, channels, taps, dilation, changes, operator):
    rng = np.random.default_rng(0)
    settings = {"dilations": [dilation], "pads": [dilation * (taps // 2)] * 2} | changes
    shapes = {"kernel": (channels, channels // settings.get("group", 1), taps), "bias": channels}
    graph = helper.make_graph(
        [helper.make_node("Conv", ["signal", *shapes], ["result"], **settings)],
        "vocoder",
        [helper.make_tensor_value_info("signal", onnx.TensorProto.FLOAT, ["batch", channels, "time"])],
        [helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(rng.standard_normal(size, np.float32), n) for n, size in shapes.items()],
    )
    path = tmp_path / "voice.onnx"
    onnx.save(helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 15)]), path)
    rewritten = with_fast_convolutions(path)
    assert onnx.load_from_string(rewritten).graph.node[0].op_type == operator
    sessions = [onnxruntime.InferenceSession(model) for model in (rewritten, path)]
    for length in (1, 14, 253):
        signal = rng.standard_normal((1, channels, length), np.float32)
        fast, plain = (session.run(None, {"signal": signal})[0] for session in sessions)
        np.testing.assert_allclose(fast, plain, atol=1e-3)
