import numpy as np
import pytest

from stylecode.core import arrays


@pytest.mark.parametrize("size", [0, 1, 255, 256, 257, 5000])
@pytest.mark.parametrize("disorder", [0, 20, 700, 10**6])
def test_sorting_in_any_order(size, disorder):
    jitter = np.random.default_rng(size).integers(-disorder, disorder + 1, size)
    keys = np.arange(size) + jitter
    expected = sorted(keys.tolist())
    arrays.sort(keys)
    assert keys.tolist() == expected
