import numpy as np

from yoked_core.vectors import unit


def test_each_vector_is_scaled_along_the_last_axis_and_zeros_stay_zeros():
    scaled = unit(np.array([[[3, -4], [0, 0]], [[0, 0.5], [5, 12]]], np.float32))
    np.testing.assert_allclose(scaled, [[[0.6, -0.8], [0, 0]], [[0, 1], [5 / 13, 12 / 13]]], rtol=1e-6)
    assert scaled.dtype == np.float32
