"""The hidden tests of surrogate losses: other shapes and sizes, and no new requirement."""

from test_public import GRADIENT_SLIPS, LOSS_SLIPS, means, reaches_the_minimum, subgradient


def test_mean_losses_on_many_rows(answer, rng):
    answer.matches(means, rng.choice([-1, 1], 60), rng.integers(-6, 7, 60) / 2, slips=LOSS_SLIPS)


def test_svm_gradient_with_more_features_than_rows(answer, rng):
    X, y, a = rng.normal(size=(9, 12)), rng.choice([-1, 1], 9), rng.normal(size=12) / 3
    answer.matches(subgradient, X, y, a, rng.normal(), rng.uniform(0.1, 1), slips=GRADIENT_SLIPS)


def test_train_svm_on_fewer_features(answer, rng):
    reaches_the_minimum(answer, rng, 0.2, 0.22455, n_columns=12)
