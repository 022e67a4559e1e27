import json
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from coursekit import trace, viz
from coursekit.ensembles.adaboost import reweight
from coursekit.optimize import gradient_descent
from coursekit.trees.exact.criterion import sweep_two_classes
from coursekit.viz.canvas import Canvas
from coursekit.viz.explorer import Explorer
from coursekit.viz.marks import classes_in_plane, spaced


def labelled(frames=3, word="at"):
    def frame(i, ax):
        ax.text(0.5, 0.5, f"{word}{i}")
        ax.bar([0], [100 * i], label="bar")
        ax.legend()
        ax.set_title(f"title{i}")
        return f"caption {word}{i}"

    return viz.View(lambda ax: ax.set(xlabel="fixed"), frame, frames, "Some text")


def texts(svg):
    root = ElementTree.fromstring(f'<svg xmlns:xlink="xlink">{svg}</svg>')
    return [text.text for text in root.iter("text")]


def test_a_frame_holds_its_own_artists_and_leaves_nothing_behind():
    canvas = Canvas(labelled())
    assert "fixed" in texts(canvas.backgrounds[0])
    for i in (2, 0, 1):
        (layer,), caption = canvas.frame(i)
        assert sorted(texts(layer)) == [f"at{i}", "bar", f"title{i}"]
        assert caption == f"caption at{i}"
    assert canvas.axes[0].get_ylim() == (0, 1)


def test_ids_are_unique_and_every_reference_finds_one():
    html = viz.still(labelled()).html + viz.still(labelled()).html
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', html)) == set(ids)


def test_a_player_carries_every_frame_of_every_run():
    html = viz.player({"a": labelled(2), "b": labelled(4)}).html
    runs = json.loads(re.search(r'json">(.*)</script>', html)[1])
    assert [len(run["frames"]) for run in runs] == [2, 4]


def test_bad_views_are_refused():
    with pytest.raises(ValueError, match="Thin the trace"):
        viz.player(labelled(5000))
    with pytest.raises(ValueError, match="0 frames"):
        labelled(0)
    run = trace(gradient_descent(lambda x: 2 * x, 4.0, 0.25))
    for show, wrong in [(viz.player, run), (viz.player, {"a": run}), (viz.still, run)]:
        with pytest.raises(TypeError, match="View, not from a Trace"):
            show(wrong)
    with pytest.raises(TypeError, match="caption"):
        viz.still(viz.View(lambda ax: None, lambda i, ax: None, 1, "Nothing"))


def test_saving_never_replaces_a_file(tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(FileExistsError):
        viz.still(labelled()).save(tmp_path / "mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"


def fragile(n, word="at"):
    if n == 4:
        warnings.warn("close to the edge", stacklevel=1)
    if n == 5:
        raise ValueError("<too far>")
    return labelled(n, word)


def test_an_explorer_refits_scrubs_and_reports():
    controls = {"n": viz.Slider("n", 1, 5, 2), "word": viz.Choice("word", ["at", "on"])}
    explorer = Explorer(fragile, controls)
    assert "caption at1" in explorer.picture.value
    explorer.controls["n"].value, explorer.controls["word"].value = 4, "on"
    assert "caption on3" in explorer.picture.value
    assert "close to the edge" in explorer.notice.value
    explorer.scrubber.value = 0
    assert "caption on0" in explorer.picture.value
    explorer.controls["n"].value = 5
    assert (explorer.picture.value, "&lt;too far&gt;" in explorer.notice.value) == ("", True)


def test_source_is_the_installed_code():
    assert "np.where(wrong, weights * math.exp(alpha), weights)" in repr(viz.source(reweight))
    assert "def sweep_two_classes(" in repr(viz.source(sweep_two_classes))
    excerpt = viz.source(gradient_descent, highlight="point - rate", start="while True")
    assert excerpt.html.count('class="hll"') == 1
    assert "max_iter" not in repr(excerpt)
    with pytest.raises(ValueError, match="No line"):
        viz.source(reweight, highlight="code that was removed")


def test_the_right_answer_has_no_favourite_place():
    wrong = dict.fromkeys("bcd", "no")
    questions = [viz.Question(f"Question {n}", "a", "yes", wrong) for n in range(400)]
    places = [question.choices().index(("a", "yes")) for question in questions]
    assert np.bincount(places).min() > 70


@pytest.mark.parametrize("n_steps", [1, 30, 31, 45, 10_000])
def test_spaced_frames_are_distinct_and_reach_both_ends(n_steps):
    positions = spaced(n_steps)
    assert len(set(positions)) == min(n_steps, 30)
    assert (positions[0], positions[-1]) == (0, n_steps - 1)


def test_controls_start_on_the_value_that_the_site_shows():
    assert viz.Slider("share", 0, 1, 0.5).widget().value == 0.5
    assert type(viz.Slider("depth", 1, np.int64(9), 2).widget().value) is int
    assert viz.Choice("start", [(1, 2), (3, 4)]).widget().value == (1, 2)
    with pytest.raises(ValueError, match="value of 'depth'"):
        viz.Slider("depth", 1, 5, 9)
    with pytest.raises(ValueError, match="log scale"):
        viz.Slider("strength", 0, 1, 0.5, log=True)


def test_an_explorer_shows_any_error_in_place_of_the_last_picture():
    explorer = Explorer(lambda n: labelled(6 // n), {"n": viz.Slider("n", 0, 3, 2)})
    explorer.controls["n"].value = 0
    assert "by zero" in explorer.notice.value
    assert (explorer.picture.value, explorer.scrubber.layout.display) == ("", "none")


def test_names_from_the_data_are_drawn_as_they_are():
    X = pd.DataFrame({"$ spent per $ earned": [0, 1, 2], "age": [1, 0, 2]})
    y = ["$$", "COVID-19", "$5 to $9"]
    canvas = Canvas(viz.View(lambda ax: classes_in_plane(ax, X, y), lambda i, ax: "", 1, "Rows"))
    assert {*X.columns, *y} <= set(texts(canvas.backgrounds[0]))
