"""The public tests of the project. A check cell or `coursekit check FILE` runs them."""

import numpy as np


def check_rates(answer, rng, **counts):
    """The examples are built from each group's confusion matrix, given as (TN, FP, FN, TP)."""
    cells = np.repeat(np.arange(4 * len(counts)), np.ravel(list(counts.values())))
    codes, y, predicted = np.unravel_index(rng.permutation(cells), (len(counts), 2, 2))

    def each_group(rates):
        return lambda y, predicted, groups: {name: rates(*four) for name, four in counts.items()}

    slips = {
        "The false negative rate comes first, then the false positive rate.": each_group(
            lambda tn, fp, fn, tp: (fp / (fp + tn), fn / (fn + tp))
        ),
        "These count the correct predictions. Count the errors.": each_group(
            lambda tn, fp, fn, tp: (tp / (fn + tp), tn / (fp + tn))
        ),
        "Divide by the size of the true class in the group, not by the whole group.": each_group(
            lambda tn, fp, fn, tp: (fn / (tn + fp + fn + tp), fp / (tn + fp + fn + tp))
        ),
    }
    expected = each_group(lambda tn, fp, fn, tp: (fn / (fn + tp), fp / (fp + tn)))
    answer.matches(expected, y, predicted, np.array(list(counts))[codes], slips=slips)


def test_rates_by_group(answer, rng):
    check_rates(answer, rng, north=(3, 1, 2, 1))
    check_rates(answer, rng, south=(1, 2, 1, 4))


def test_rates_by_group_with_several_groups(answer, rng):
    check_rates(answer, rng, north=(2, 1, 1, 0), south=(1, 0, 1, 3))
    check_rates(answer, rng, a=(5, 1, 2, 3), b=(2, 3, 1, 6), c=(4, 0, 3, 1))
