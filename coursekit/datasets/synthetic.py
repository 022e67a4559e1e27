"""Data drawn from a known rule, so that a fit can be compared with the truth."""

from typing import Any

import numpy as np


def make_apartments(
    n_samples: int = 50, random_state: int | None = 0, *, as_frame: bool = True
) -> tuple[Any, Any]:
    """Apartments of 20 to 120 m², priced (in thousands) at 100 + 8 × surface + noise.

    The noise is Gaussian, with a standard deviation of 50. With `as_frame=False`, X and y are
    arrays, and pandas is not needed.
    """
    rng = np.random.default_rng(random_state)
    surface = rng.uniform(20, 120, n_samples)
    price = 100 + 8 * surface + rng.normal(0, 50, n_samples)
    if not as_frame:
        return surface[:, np.newaxis], price
    import pandas as pd

    return pd.DataFrame({"surface": surface}), pd.Series(price, name="price")
