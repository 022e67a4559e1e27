"""What a fit says when the classes are separable, so that the loss has no minimum."""

import warnings

from sklearn.exceptions import ConvergenceWarning

from coursekit.tracing import Stop


class SeparationWarning(ConvergenceWarning):
    """The classes can be separated, so without a penalty the loss has no minimum."""


def separable(solver: str, completely: bool = True) -> Stop:
    """Warn that there is no minimum, and return the ending of the fit."""
    if completely:
        finding, ending = "The classes are linearly separable", "a hyperplane that splits them"
    else:
        finding = (
            "Some of the rows are linearly separable from the other classes (a whole class, "
            "perhaps, or a category that occurs in one class only)"
        )
        ending = "a point whose loss can hardly fall further"
    message = (
        f"{finding}, so the loss keeps falling as the coefficients grow, and has no minimum. "
        f"The fit ({solver}) stopped at {ending}; the size of its coefficients means nothing. "
        "Add a penalty, such as penalty=L2(0.01)."
    )
    warnings.warn(message, SeparationWarning, stacklevel=2)
    return Stop("separable", message)
