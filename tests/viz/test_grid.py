import base64
import gzip
import itertools
import json
import math
import warnings

import numpy as np
import pytest

from coursekit import viz
from coursekit.viz.grid import USUAL_SETTINGS, choose_grid
from coursekit.viz.page import BUILD_VARIABLE


def dot(n, word="at"):
    if n == 4:
        warnings.warn("Close to the edge.", stacklevel=1)
    if n == 5:
        raise ValueError("too far")

    def frame(i, ax):
        ax.plot(n, i, "o")
        return f"{word} {n!r}, frame {i}."

    return viz.View(lambda ax: ax.set(xlim=(0, 9)), frame, 3, "A dot", still=1)


def pictures(display):
    return json.loads(gzip.decompress(base64.b64decode(display.script.split('"')[1])))


@pytest.fixture
def on_the_site(monkeypatch):
    monkeypatch.setenv(BUILD_VARIABLE, "full")


def test_every_setting_is_drawn_and_a_shared_piece_is_kept_once(on_the_site):
    n, word = viz.Slider("n", 1, 4, 2, grid=[4]), viz.Choice("word", ["at", "on"])
    display = viz.explore(dot, n=n, word=word)
    drawn = pictures(display)
    assert [setting["caption"] for setting in drawn["settings"]] == [
        "at 2, frame 1.",
        "on 2, frame 1.",
        "at 4, frame 1. Close to the edge.",
        "on 4, frame 1. Close to the edge.",
    ]
    assert len(drawn["pieces"]) == 3  # one background, and two places of the dot
    assert "at 2, frame 1." in display.html
    assert "at 4" not in display.html


def test_a_quick_build_moves_only_the_first_control(monkeypatch):
    monkeypatch.setenv(BUILD_VARIABLE, "quick")
    display = viz.explore(dot, word=viz.Choice("word", ["at", "on"]), n=viz.Slider("n", 1, 4, 2))
    captions = [setting["caption"] for setting in pictures(display)["settings"]]
    assert captions == ["at 2, frame 1.", "on 2, frame 1."]


def test_an_end_that_breaks_the_model_fails_the_build_even_off_the_grid(on_the_site):
    with pytest.raises(ValueError, match=r"(?s)too far.*setting was \{'n': 5\}"):
        viz.explore(dot, n=viz.Slider("n", 1, 5, 2, grid=[1]))


def test_a_chosen_grid_is_sorted_cleaned_and_checked():
    assert viz.Slider("x", 0, 1, 0.3, grid=np.arange(4)[::-1] * 0.1).stops(2) == [0, 0.1, 0.2, 0.3]
    with pytest.raises(ValueError, match="grid of 'x'"):
        viz.Slider("x", 0, 1, 0.5, grid=[2])
    wide = viz.Slider("x", 0, 99, 0, grid=range(20))
    with pytest.raises(ValueError, match="20 × 20 = 400"):
        choose_grid({"a": wide, "b": wide})


def test_a_default_grid_holds_the_start_keeps_to_the_steps_and_fills_its_room():
    sliders = [
        viz.Slider("whole", 30, 442, 100),
        viz.Slider("stepped", -0.95, 0.95, 0.0, step=0.05),
        viz.Slider("log", 1e-6, 1, 0.001, log=True),
        viz.Slider("free", 0.0, 1.0, 1 / 3),
    ]
    for count in (2, 3, 4):
        for chosen in itertools.permutations(sliders, count):
            grid = choose_grid({slider.label: slider for slider in chosen})
            assert USUAL_SETTINGS / 2 < math.prod(map(len, grid.values())) <= USUAL_SETTINGS
            for slider in chosen:
                values = grid[slider.label]
                assert slider.value in values
                assert slider.low <= values[0] < values[-1] <= slider.high
            assert all(type(value) is int for value in grid.get("whole", []))
            assert all(value == round(value * 20) / 20 for value in grid.get("stepped", []))
