"""An explorer's controls: a widget in Jupyter, and a grid of values on the site."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from coursekit.checks import check_number

WIDE_LABELS = {"style": {"description_width": "11em"}, "layout": {"width": "min(32em, 98%)"}}


@dataclass(frozen=True)
class Slider:
    """A number from `low` to `high`: whole if all its numbers are ints, on a log scale if `log`.

    On the site, which has no kernel, the slider stops only at `value` and at the values in `grid`.
    Without a `grid`, it stops at a few that are evenly spaced.

    Parameters
    ----------
    label : str
        The text beside the control.
    low, high : float
        The two ends.
    value : float
        Where the slider starts.
    step : float, optional
        The distance between its positions in Jupyter.
    log : bool, default=False
        Whether the scale is logarithmic.
    grid : list of float, optional
        The values that the site offers.
    """

    label: str
    low: float
    high: float
    value: float
    step: float | None = None
    log: bool = False
    grid: Sequence[float] | None = None

    def __post_init__(self) -> None:
        limits: dict[str, Any] = {"at_least": self.low, "at_most": self.high}
        check_number(f"The value of {self.label!r}", self.value, **limits)
        for value in self._chosen():
            check_number(f"Each value in the grid of {self.label!r}", value, **limits)
        if self.log:
            check_number(f"On a log scale, the low end of {self.label!r}", self.low, above=0)

    @property
    def whole(self) -> bool:
        numbers = (self.low, self.high, self.value, self.step or 1)
        return not self.log and all(isinstance(each, Integral) for each in numbers)

    @property
    def extremes(self) -> Sequence[Any]:
        return self.low, self.high

    def stops(self, most: int) -> list[Any]:
        """The values that the site offers, in order. `most` limits those that nobody chose.

        Parameters
        ----------
        most : int
            The greatest number of evenly spaced values.

        Returns
        -------
        list
            The values.

        Examples
        --------
        >>> Slider("depth", 1, 9, value=4).stops(3)
        [1, 4, 9]
        >>> Slider("strength", 0.001, 10, value=0.1, log=True).stops(5)
        [0.001, 0.01, 0.1, 1.0, 10.0]
        """
        values = self._spaced(most) if self.grid is None else self._chosen()
        exact = {self.value, *(value for value in values if not math.isclose(value, self.value))}
        return sorted(int(each) if self.whole and each % 1 == 0 else float(each) for each in exact)

    def _chosen(self) -> list[float]:
        # Rounding turns the 0.30000000000000004 of np.arange into the 0.3 that was meant.
        return [] if self.grid is None else [round(float(value), 12) for value in self.grid]

    def _spaced(self, count: int) -> list[float]:
        values = (np.geomspace if self.log else np.linspace)(self.low, self.high, count)
        values = np.delete(values, np.abs(values - self.value).argmin())  # the start replaces it
        if not self.log and (step := self.step or self.whole):
            values = (self.low + step * np.round((values - self.low) / step)).round(12)
        else:
            values = np.array([float(f"{value:.{2 if self.log else 3}g}") for value in values])
        return values.clip(self.low, self.high).tolist()

    def widget(self) -> Any:
        """The control for Jupyter.

        Returns
        -------
        ipywidgets.Widget
            A new widget, at its starting value.
        """
        import ipywidgets

        low, high, kind = self.low, self.high, ipywidgets.FloatSlider
        if self.log:
            low, high, kind = math.log10(low), math.log10(high), ipywidgets.FloatLogSlider
        elif self.whole:
            kind = ipywidgets.IntSlider
        return kind(
            value=self.value,
            min=low,
            max=high,
            step=self.step or (1 if self.whole else (high - low) / 100),
            description=self.label,
            readout_format="d" if self.whole else ".3g",
            **WIDE_LABELS,
        )


@dataclass(frozen=True)
class Choice:
    """One of a few options, starting on the first.

    Parameters
    ----------
    label : str
        The text beside the control.
    options : list
        The values to choose from.
    """

    label: str
    options: Sequence[Any]

    @property
    def value(self) -> Any:
        return self.options[0]

    @property
    def extremes(self) -> Sequence[Any]:
        return self.options[1:]

    def stops(self, most: int) -> list[Any]:
        """The site offers every option.

        Parameters
        ----------
        most : int
            Ignored. A `Slider` uses it.

        Returns
        -------
        list
            The values.
        """
        return list(self.options)

    def widget(self) -> Any:
        """The control for Jupyter.

        Returns
        -------
        ipywidgets.Widget
            A new widget, at its starting value.
        """
        import ipywidgets

        # Without labels of ours, an option that is a pair would be read as (label, value).
        labelled = [(str(option), option) for option in self.options]
        return ipywidgets.Dropdown(options=labelled, description=self.label, **WIDE_LABELS)


Controls = dict[str, Slider | Choice]
