"""What people add to a board besides entries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Attempt:
    """A visitor's answer. The first counts, since the right one is shown afterwards."""

    config: str
    uid: str
    visitor: str
    reply: str
    at: str


@dataclass(frozen=True)
class Verdict:
    """A person's check of a question. Their latest counts."""

    config: str
    uid: str
    reviewer: str
    target_identified: bool | None  # None where the question has no target.
    view_located: bool | None  # Of the current view; without one, of the video on the map.
    at: str

    @property
    def passes(self) -> bool:
        return {self.target_identified, self.view_located} - {None} == {True}


@dataclass(frozen=True)
class Hiding:
    """The operator hides an entry, or shows it again. The latest counts."""

    entry: str
    hidden: bool
    at: str


@dataclass(frozen=True)
class Amendment:
    """An entry gets another name, or its Local partner. For each of the two, the latest counts."""

    entry: str
    name: str | None
    local: str | None
    at: str


Note = Attempt | Verdict | Hiding | Amendment
TABLES: dict[type[Note], str] = {
    Attempt: "attempts",
    Verdict: "verdicts",
    Hiding: "hidings",
    Amendment: "amendments",
}
