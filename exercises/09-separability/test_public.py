"""The public tests of separability. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.geometry import Hyperplane, closest_points, convex_hull
from coursekit.geometry.hull import turns_left
from coursekit.grading.references import chain

PENGUINS = np.loadtxt(Path(__file__).parent / "data/penguins.csv", delimiter=",", skiprows=1)


def lower_side(points):
    return points[[step for step in convex_hull(points) if step.side == "lower"][-1].chain]


def swept(rows, keeps=turns_left, **options):
    return chain(rows, keeps, **options)


HULL_SLIPS = {
    "The points must be sorted first.": lambda points: swept(points.tolist()),
    "One new point can drop several: keep testing, with `while` in place of `if`.": (
        lambda points: swept(sorted(points.tolist()), most_drops=1)
    ),
    "Going straight on is not a left turn: a point along an edge is not a corner.": (
        lambda points: swept(sorted(points.tolist()), lambda p, q, r: not turns_left(p, r, q))
    ),
    "This is the upper side: the sign of the turn is reversed.": (
        lambda points: lower_side(-points)[::-1] * -1
    ),
}


def test_lower_hull(answer, rng):
    straight = [(2, 0), (0, 2), (4, 3), (1, 1), (3, 4)]
    two_drops = [(1, 2), (0, 3), (3, -3), (2, 2), (5, 1)]
    for shape in straight, two_drops:
        answer.matches(lower_side, np.array(shape, float) + rng.integers(0, 5, 2), slips=HULL_SLIPS)
    for cloud in np.random.default_rng(0).normal([3, -2], 0.5, (4, 30, 2)).round(3):
        answer.matches(lower_side, rng.permutation(cloud), slips=HULL_SLIPS)


def margin_of(X, y, a, b):
    return min(y * Hyperplane(a, b).distance(X))


MARGIN_SLIPS = {
    "This is a functional margin. Divide by the norm of a to get a distance.": lambda X, y, a, b: (
        margin_of(X, y, a, b) * np.linalg.norm(a)
    ),
    "An example on the wrong side counts as negative: multiply by y, with no absolute value.": (
        lambda X, y, a, b: abs(Hyperplane(a, b).distance(X)).min()
    ),
    "The labels are missing: a negative score is correct when y = −1.": (
        lambda X, y, a, b: Hyperplane(a, b).distance(X).min()
    ),
    "This is twice the margin: measure the distance on one side only.": lambda *args: (
        2 * margin_of(*args)
    ),
}


def test_margin(answer, rng):
    a = np.array([3.0, 4])
    for y, b in ([1, 1, -1], -5.0), ([1, -1, -1], -4.0):
        X = np.array([(3.0, 2), (7, 8), (-3, -2)]) + rng.integers(0, 2, (3, 2))
        answer.matches(margin_of, X, np.array(y), a, b, slips=MARGIN_SLIPS)


def halfway(c, d):
    plane = Hyperplane.between(c, d)
    return np.append(plane.a, plane.b)


def separator(p, q):
    *_, last = closest_points([(p, q)], [(0, 0), (8, 0), (0, 8)])
    return halfway(last.c, last.d)


HAND_SLIPS = {
    "That uses the closest example. The hull's closest point lies along an edge.": lambda p, q: (
        halfway((p, q), (8, 0))
    ),
    "The sign of b is wrong: the midpoint must score 0.": lambda *row: separator(*row) * [1, 1, -1],
    "The ½ is missing from b.": lambda *row: separator(*row) * [1, 1, 2],
    "c and d are swapped: the normal points to the positive side.": lambda *row: -separator(*row),
}


def test_by_hand(answer, given):
    answer.equals(separator, given.p, given.q, slips=HAND_SLIPS)


def is_nearly_widest(answer, columns, rng):
    X, y = PENGUINS[:, rng.permutation(columns)], 2 * PENGUINS[:, -1] - 1
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    X = X + 2.5 * np.sign(X[y > 0].mean(axis=0))  # so that b matters
    C, D = rng.permutation(X[y > 0]), rng.permutation(X[y < 0])
    a, b = answer(C, D)
    assert np.shape(a) == C[0].shape, f"Return (a, b), with {X.shape[1]} numbers in a."
    assert np.isfinite(a).all() and np.any(a), f"The normal must be finite and not 0; it is {a}."
    *_, closest = closest_points(C, D)
    plane, target = Hyperplane(a, b), 0.95 * np.linalg.norm(closest.c - closest.d) / 2
    reached = margin_of(X, y, a, b)
    if reached < target:
        answer.slip("The sides are swapped: C must be positive.", when=margin_of(X, -y, a, b) > 0)
        answer.slip(
            "c and d are still the means. They must move towards the other class.",
            when=np.allclose(a, C.mean(axis=0) - D.mean(axis=0)),
        )
        answer.slip(
            "The normal is good, but the intercept is off: the midpoint of c and d must score 0.",
            when=plane.distance(C).min() - plane.distance(D).max() >= 2 * target,
        )
    assert reached >= target, (
        f"The margin is {reached:.3f}; the target is {target:.3f}. "
        "Check that c and d both move by the same u, and that u is at most 1."
    )


def test_widest_separator(answer, rng):
    for columns in [1, 2], [1, 3]:  # the bill depth, with the flipper length or the mass
        is_nearly_widest(answer, columns, rng)
