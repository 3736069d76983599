import numpy as np
import pytest

from tauwise.results.printing import printed_threshold


@pytest.mark.parametrize(
    ("value", "spread", "text"),
    [
        (-3.891823, 0.004, "-3.89182"),
        (-1.792, 1, "-1.79"),
        (-0.001, 2, "0.00"),
        (1234.5, 900, "1234"),
    ],
)
def test_a_threshold_has_the_digits_that_the_spread_needs(value, spread, text):
    assert printed_threshold(value, spread) == text


def test_at_any_scale_the_printed_threshold_is_within_a_hundredth_of_the_spread():
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10 ** rng.uniform(-20, 5, 500)
    for value, spread in zip(values, [0, *10 ** rng.uniform(-20, 5, 499)], strict=True):
        assert abs(float(printed_threshold(value, spread)) - value) <= spread / 100
