"""What every tab works from."""

from collections.abc import Iterable
from functools import cache

from gst_space.shelf import Shelf
from gstkit.board import Board


class Site:
    def __init__(self, board: Board, daily_limit: int | None = None, on_space: bool = False) -> None:
        self.board, self.dataset = board, board.dataset
        self.daily_limit = daily_limit
        self.on_space = on_space  # There visitors sign in, and the disk does not last.
        self.shelf = cache(lambda config: Shelf(self.dataset, config))

    @property
    def why_closed(self) -> str | None:
        """Why nothing can be submitted here, if nothing can."""
        if not self.board.configs:
            return "This folder has only training questions, so it has no leaderboard."
        if self.dataset.manifest.answers == "withheld":
            return "This is the public half of a secret set. Only the holder of its private half can score."
        if self.on_space and not self.board.archive:
            return "This Space has no archive to keep entries in. Its operator can set GST_ARCHIVE."
        return None

    def warm(self) -> None:
        """So that the first visitor waits no longer than the second."""
        for config in self.board.configs:
            self.shelf(config)
            self.board.standings(config)


def one_of(value: str | None, choices: Iterable[str], default: str = "") -> str:
    """A form's value if it is on offer. A stale page or link gets the default."""
    return value if value is not None and value in choices else default
