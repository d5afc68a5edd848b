"""The ways of asking. Each is one field, from which its flag, its checks and its mark on a score follow."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from gstkit.errors import InputError, argument, name_some, quote
from gstkit.registry.entry import PROTOCOL_FRAMES, Benchmark

if TYPE_CHECKING:
    from gstkit.data import DatasetFolder


class _Unstated(int):
    """A number that nobody chose, and that therefore gives way to a dataset's own."""


@dataclass(frozen=True)
class Way:
    """What commands and scores need to know about one field of the protocol."""

    help: str
    kind: type = bool
    limits: tuple[int, int] = (0, 2**128)
    metavar: str | None = None
    needs_video: bool = False

    def accepts(self, value: object) -> bool:
        if self.kind is not int:
            return isinstance(value, self.kind)
        is_whole = isinstance(value, int) and not isinstance(value, bool)
        return is_whole and self.limits[0] <= value <= self.limits[1]  # type: ignore[operator]

    @property
    def expected(self) -> str:
        least, most = self.limits
        whole = "a whole number, " + (f"{least} or more" if most > 2**32 else f"from {least} to {most:,}")
        return {int: whole, bool: "True or False", str: "text"}[self.kind]


def _way(default: Any, help: str, kind: type = bool, **details: Any) -> Any:
    return field(default=default, metadata={"way": Way(help, kind, **details)})


@dataclass(frozen=True)
class Protocol:
    """What a model is shown. The defaults are the benchmark's own, or those that the dataset states."""

    frames: int = _way(
        _Unstated(PROTOCOL_FRAMES),
        "frames of each video (default: the set's own number, usually 64)",
        int,
        limits=(1, 1024),
        needs_video=True,
    )
    frame_size: int | None = _way(
        None, "shrink frames to this longer side", int, limits=(1, 16384), metavar="PIXELS", needs_video=True
    )
    blind: bool = _way(False, "a control: withhold the video", needs_video=True)
    shuffle_frames: bool = _way(False, "a control: break the frames' order", needs_video=True)
    seed: int = _way(0, "of the sample, the shuffle and the baselines (default: 0)", int)
    mode: str | None = _way(None, "how to ask, where the benchmark has modes (default: its first)", str)

    def __post_init__(self) -> None:
        for name, way in WAYS.items():
            value = getattr(self, name)
            if hasattr(value, "item"):  # A NumPy number, from a loop over an array of settings.
                object.__setattr__(self, name, value := value.item())
            if value is not getattr(Protocol, name) and not way.accepts(value):
                raise InputError(f"{argument(name)} must be {way.expected}; got {quote(value)}")
        if self.blind and self.shuffle_frames:
            raise InputError(
                "a blind run has no frames to shuffle. "
                f"Choose {argument('blind')} or {argument('shuffle_frames')}"
            )

    def given(self, options: Mapping[str, Any]) -> "Protocol":
        """This protocol with those of the options that are fields of it. None leaves a field as it is."""
        return replace(self, **{name: options[name] for name in WAYS if options.get(name) is not None})

    def on(self, benchmark: Benchmark) -> "Protocol":
        """This protocol with its mode named. A setting that would do nothing there is an error."""
        idle = [name for name in self.changes(Protocol()) if WAYS[name].needs_video]
        if idle and not benchmark.has_video:
            raise InputError(f"{benchmark.name} has no video, so {argument(idle[0])} does not apply")
        modes = [mode.name for mode in benchmark.asking.modes]
        if self.mode not in (None, *modes):
            choice = f"Use {name_some(modes)}" if modes else f"Leave {argument('mode')} out"
            raise InputError(f"{benchmark.name} has no mode {quote(self.mode)}. {choice}")
        return replace(self, mode=self.mode or next(iter(modes), None))

    def for_dataset(self, dataset: "DatasetFolder") -> "Protocol":
        """This protocol with nothing left open."""
        frames = dataset.sampled_frames if isinstance(self.frames, _Unstated) else self.frames
        return replace(self, frames=frames).on(dataset.benchmark)

    def as_settings(self) -> dict[str, Any]:
        """The fields to record. Those added since the first release appear only where they are set."""
        changed = self.changes(Protocol())
        return {
            name: value for name, value in vars(self).items() if name in _ALWAYS_RECORDED or name in changed
        }

    def changes(self, usual: "Protocol") -> dict[str, Any]:
        """The fields that differ from those of `usual`, with their values here."""
        return {name: value for name, value in vars(self).items() if value != getattr(usual, name)}


_ALWAYS_RECORDED = ("frames", "frame_size", "blind", "shuffle_frames", "seed", "mode")
WAYS: dict[str, Way] = {each.name: each.metadata["way"] for each in fields(Protocol)}


def seeded(seed: int, *names: object) -> int:
    """A random number that depends on these names alone, and not on what else is in the run."""
    return int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()[:8])
