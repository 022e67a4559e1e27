from itertools import combinations

import pytest
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError

from coursekit import DecisionTreeClassifier, RandomForestClassifier
from coursekit.datasets import load_breast_cancer
from coursekit.viz.views.trees import draw_tree, show


@pytest.fixture(scope="module")
def model():
    return DecisionTreeClassifier().fit(*load_breast_cancer())


def visible(ax):
    return [text for text in ax.texts if text.get_alpha() != 0 and text.get_style() != "italic"]


@pytest.mark.parametrize("max_depth", [1, 3, 4])
def test_boxes_do_not_overlap(model, max_depth):
    ax = Figure((9, 4)).add_subplot()
    draw_tree(ax, model.tree_, model.feature_names_in_, model.classes_, max_depth=max_depth)
    boxes = [text.get_window_extent() for text in visible(ax)]
    assert len(boxes) == (model.tree_.depths <= max_depth).sum()
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_part_of_the_tree_keeps_its_places_and_ends_in_leaves(model):
    def label(node, as_leaf):
        return f"{node}{'!' if as_leaf else '?'}"

    whole, part = Figure().subplots(2)
    places = draw_tree(whole, model.tree_, label=label)
    draw_tree(part, model.tree_, label=label, shown=range(3))
    drawn = {text.get_text(): text.get_position() for text in visible(part)}
    assert drawn == {"0?": places[0], "1!": places[1], "2!": places[2]}


def test_names_stay_text():
    model = DecisionTreeClassifier().fit([[1], [2]], ["<b>", "$a_$"])
    html = show(model, ["<i>"]).html
    assert "<b>" not in html and "<i>" not in html and ">$a_$<" in html


def test_a_single_leaf_and_a_cut_tree_say_what_they_are(model):
    assert "One leaf." in show(DecisionTreeClassifier().fit([[1], [1]], [0, 1])).html
    assert f"first 2 levels of {model.get_depth()}" in show(model, max_depth=2).html


def test_what_is_not_one_fitted_tree_is_refused():
    with pytest.raises(NotFittedError):
        show(DecisionTreeClassifier())
    with pytest.raises(TypeError, match="one of its base learners"):
        show(RandomForestClassifier())
