import numpy as np
import pytest
from sklearn.preprocessing import TargetEncoder

from coursekit import trace
from coursekit.encoding import target_encoding

RNG = np.random.default_rng(0)
# The last category is in one fold only, so the other folds have never seen it.
CATEGORIES = np.r_[RNG.choice(list("abcdefgh"), 59), ["rare"]]
Y, FOLDS = RNG.normal(size=60), RNG.integers(4, size=60)


@pytest.mark.parametrize("smoothing", [0.1, 1, 25])
def test_each_fold_is_encoded_as_by_scikit_learn(smoothing):
    encoded = trace(target_encoding(CATEGORIES, Y, FOLDS, smoothing))[-1].encoded
    for fold in range(4):
        held = fold == FOLDS
        peer = TargetEncoder(smooth=smoothing).fit(CATEGORIES[~held, None], Y[~held])
        assert np.allclose(encoded[held], peer.transform(CATEGORIES[held, None]).ravel())


def test_no_target_reaches_its_own_fold():
    changed = np.where(FOLDS == 2, 100, Y)
    before, after = (trace(target_encoding(CATEGORIES, y, FOLDS))[-1].encoded for y in (Y, changed))
    assert ((before == after) == (FOLDS == 2)).all()


def test_later_folds_leave_earlier_steps_unchanged():
    run = trace(target_encoding(CATEGORIES, Y, FOLDS))
    assert (np.isnan(run[1].encoded) == (FOLDS > 1)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"folds": [1, 1]}, "two folds"),
        ({"folds": 5}, "vectors"),
        ({"y": [1, np.nan]}, "missing"),
        ({"y": [1]}, "same length"),
        ({"smoothing": 0}, "smoothing must be"),
    ],
)
def test_bad_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        next(target_encoding(**{"categories": ["a", "b"], "y": [1, 2], "folds": [0, 1]} | change))
