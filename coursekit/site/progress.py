"""How far the build has come, for the terminal and for the page that `serve` shows meanwhile."""

from dataclasses import dataclass


@dataclass
class Progress:
    building: bool = False
    message: str = "Starting."
    fraction: float = 0.0

    def report(self, message: str, fraction: float) -> None:
        self.message, self.fraction = message, fraction
        print(message, flush=True)


# Sphinx pickles its settings, so the extension cannot be handed this. A process runs one build.
PROGRESS = Progress()
