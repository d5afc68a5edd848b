"""A scene of stills: one cast in several arrangements, searched for twins of each draft of a question."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from numpy.random import Generator
from PIL.Image import fromarray

from gstkit.data import Question
from gstkit.data.release import option_prompt
from gstkit.generate.family import Family, Slot
from gstkit.generate.narration import Facts
from gstkit.generate.settings import TWINS, Job
from gstkit.generate.stills.plans import draw_plan
from gstkit.generate.stills.relations import Change, Finding
from gstkit.generate.stills.views import Arrangement, Shot
from gstkit.generate.workshop import Workshop
from gstkit.scoring import Options
from gstkit.tasks import Task
from gstkit.world import World
from gstkit.world.model import Item
from gstkit.world.stage import HEAD, arrange, draw_cast, empty_room

ARRANGEMENTS = 8  # At first. A set that they cannot give gets up to as many again.
WIDTH = 640  # Of a picture, which is drawn at twice that and averaged.
_DRAFTS = 400  # For one set.
_SHOTS_TRIED = 4  # Of each arrangement, for one draft.
_BRIDGES = (2, 2, 2, 3, 3, 3, 4, 4, 5, 6)  # Views between two anchors. Twins have as many as each other.
_WITH_ONE_KEPT = 0.27  # The share of sets on a move in which one twin's relation stays as it was.


class StillTruth(TypedDict):
    world: str  # Before any change.
    shots: list[dict[str, Any]]  # Each picture's `Pose` and field of view.
    working: str


@dataclass(frozen=True)
class Draft:
    """A question's words, and how to answer them in any arrangement."""

    words: str
    read: Callable[[Arrangement, World, Shot], Finding | None]  # From the world after, and the first picture.
    first: Sequence[int] = ()  # What the first picture must show.
    last: Sequence[int] = ()  # What a second anchor must show. Each anchor hides the other's things.
    change: Change | None = None
    options: Sequence[str] = ()  # Without them, the twins' own answers are the options.
    multi_select: bool = False  # A label is then options joined by commas.
    swept: bool = False  # The pictures go round the room, and some picture shows each of `first`.
    shots_tried: int = _SHOTS_TRIED
    unseen: Sequence[int] = ()  # What it names, though no picture need show it.
    topic: str = ""  # What other words could ask too. No picture is asked about one topic twice.


class _Take(NamedTuple):
    arrangement: int
    shots: list[Shot]
    after: World
    finding: Finding
    is_kept: bool


Drafter = Callable[["Studio", Generator], Draft]


class Studio(Workshop):
    def __init__(self, job: Job, folder: Path) -> None:
        super().__init__(job, folder)
        rng = job.building_stream("stage")
        room = empty_room(rng, odd=job.split == "train")
        cast = draw_cast(rng, job.settings.entry.has_people)
        self._arranged = lambda: Arrangement(arrange(room, cast, rng), rng, job.preset.light_detail)
        self._arrangements = [self._arranged() for _ in range(ARRANGEMENTS)]
        self.world = self._arrangements[0].world
        self.things = [item for item in self.world.items[len(room.items) :] if item.category != HEAD]
        self._world_file = cache(lambda n: self.store_world(self._arrangements[n].world, f"arrangement-{n}"))
        self._picture = cache(self._photograph)
        self._asked: dict[str, set[int]] = {}  # For a question's words, the arrangements that they have met.
        self._topics: set[tuple[str, Shot]] = set()
        self._taken: dict[str, tuple[Draft, _Take]] = {}  # By uid.

    def pick(self, rng: Generator, *wishes: Callable[[Item], bool]) -> list[Item]:
        """A different member of the cast for each wish."""
        picked: list[Item] = []
        for wish in wishes:
            free = [item for item in self.things if wish(item) and item.id not in {p.id for p in picked}]
            picked.append(free[rng.integers(len(free))])
        return picked

    def ask(self, task: Task, slot: Slot, drafter: Drafter, twins: int) -> list[Question]:
        while not (rows := self._search(task, slot, drafter, twins)):
            if len(self._arrangements) == 2 * ARRANGEMENTS:
                self.reasons[task.name] = "no question had enough different answers among the arrangements"
                break
            self._arrangements += [self._arranged() for _ in range(ARRANGEMENTS // 2)]
        return rows

    def finished(self, questions: list[Question]) -> list[Question]:
        return [self._pictured(q, *self._taken[q.uid]) if q.uid in self._taken else q for q in questions]

    def _search(self, task: Task, slot: Slot, drafter: Drafter, twins: int) -> list[Question]:
        tried = (
            set() if self.job.is_dense else set(self._asked)
        )  # Training may put them to other arrangements.
        for attempt in range(_DRAFTS):
            draft = drafter(self, slot.rng)
            if draft.words in tried:
                continue
            tried.add(draft.words)
            is_a_move = draft.change and draft.change.kind in ("move", "orbit")
            is_rationed = is_a_move and twins == TWINS and attempt < _DRAFTS // 2
            kept = int(slot.quantile < _WITH_ONE_KEPT) if is_rationed else None
            if takes := self._twins(draft, twins, kept, slot.rng):
                self._asked.setdefault(draft.words, set()).update(take.arrangement for take in takes)
                self._topics.update((draft.topic, take.shots[0]) for take in takes if draft.topic)
                return list(self._rows(task, slot, draft, takes))
        return []

    def _twins(self, draft: Draft, count: int, kept: int | None, rng: Generator) -> list[_Take] | None:
        """Takes with different answers, of which `kept` leave the relation as it was."""
        by_label: dict[str, list[_Take]] = defaultdict(list)
        for take in self._candidates(draft, rng):
            by_label[take.finding.label].append(take)
        bridges, chosen = int(rng.choice(_BRIDGES)), list[_Take]()
        for place, label in enumerate(rng.permutation(sorted(by_label))):
            if len(chosen) == count or len(chosen) + len(by_label) - place < count:
                break
            wants_kept = kept is not None and sum(take.is_kept for take in chosen) < kept
            allowed = [take for take in by_label[label] if kept is None or wants_kept or not take.is_kept]
            allowed.sort(key=lambda take: wants_kept and not take.is_kept)
            completed = (self._completed(draft, take, bridges, rng) for take in allowed)
            if whole := next(filter(None, completed), None):
                chosen.append(whole)
        is_whole = len(chosen) == count and kept in (None, sum(take.is_kept for take in chosen))
        return chosen if is_whole else None

    def _candidates(self, draft: Draft, rng: Generator) -> Iterator[_Take]:
        for number in map(int, rng.permutation(len(self._arrangements))):
            if number in self._asked.get(draft.words, ()):
                continue
            own = self._arrangements[number]
            for shots in self._openings(own, draft, rng):
                after = own.after(draft.change, shots[0])
                finding = draft.read(own, after, shots[0])
                if self.accepts(None if finding else "label near a boundary") and finding:
                    before = draft.read(own, own.world, shots[0]) if draft.change else None
                    yield _Take(number, shots, after, finding, bool(before and before.label == finding.label))

    def _openings(self, own: Arrangement, draft: Draft, rng: Generator) -> list[list[Shot]]:
        if draft.swept:
            is_seen = all(sum(own.shows(shot, item) for shot in own.sweep) >= 2 for item in draft.first)
            return [own.sweep] if is_seen else []
        first, last = tuple(draft.first), tuple(draft.last)
        if last and not own.showing(last, first):
            return []
        shots = [shot for shot in own.showing(first, last) if (draft.topic, shot) not in self._topics]
        return [[shots[n]] for n in rng.permutation(len(shots))[: draft.shots_tried]]

    def _completed(self, draft: Draft, take: _Take, bridges: int, rng: Generator) -> _Take | None:
        """With the rest of its chain of pictures, if the change can be made and a chain exists."""
        own, first = self._arrangements[take.arrangement], take.shots[0]
        if draft.change and not self.accepts(
            None if draft.change.is_possible(take.after) else "no room to move"
        ):
            return None
        if not draft.last:
            return take
        ends = own.showing(tuple(draft.last), tuple(draft.first))
        for end in (ends[n] for n in rng.permutation(len(ends))):
            between = own.bridge(first, end, bridges)
            named = (*draft.first, *draft.last)
            if between and not any(all(own.shows(shot, item) for item in named) for shot in between):
                return take._replace(shots=[first, *between, end])
        self.accepts("no chain of views")
        return None

    def _rows(self, task: Task, slot: Slot, draft: Draft, takes: list[_Take]) -> Iterator[Question]:
        texts = draft.options or slot.rng.permutation([take.finding.label for take in takes]).tolist()
        options = Options(tuple(texts), draft.multi_select)
        listed = [f"{letter}) {text}" for letter, text in zip(options.letters, texts, strict=True)]
        prompt = option_prompt(self.job.settings.entry, options, [draft.words, "", *listed, ""])
        for take in takes:
            uid = self.uid(task, slot.number, take.finding.label)
            letters = sorted(options.letters[texts.index(text)] for text in take.finding.label.split(","))
            truth: dict[str, Any] = {
                "world": self._world_file(take.arrangement),
                "shots": [asdict(shot) for shot in take.shots],
                "working": f"{'After the change: ' * bool(draft.change)}{take.finding.working}",
            }
            factors = {"pictures": len(take.shots)} | (
                {"relation_kept": int(take.is_kept)} if draft.change else {}
            )
            self._taken[uid] = draft, take
            yield self.row(task, uid, [prompt], None, (), ",".join(letters), truth, factors, options)

    def _pictured(self, question: Question, draft: Draft, take: _Take) -> Question:
        images = tuple(self._picture(take.arrangement, shot) for shot in take.shots)
        reveal = {"reveal": self._plans(question.uid, draft, take)} if self.job.split == "test" else {}
        return replace(question, images=images, truth={**(question.truth or {}), **reveal})

    def _photograph(self, arrangement: int, shot: Shot) -> str:
        self.frames += 1
        view = self._arrangements[arrangement].renderer.view(shot.pose, shot.camera(2 * WIDTH))
        return self.store(fromarray(view.colour).reduce(2), "jpg")

    def _plans(self, uid: str, draft: Draft, take: _Take) -> dict[str, str]:
        before, shown = self._arrangements[take.arrangement].world, {*draft.first, *draft.last, *draft.unseen}
        worlds = {"Before": before, "After": take.after} if draft.change else {"From above": before}
        return {
            name: self.store_picture(draw_plan(world, take.shots[0], shown), f"{uid}-{place}")
            for place, (name, world) in enumerate(worlds.items())
        }


def family(drafters: dict[Task, Drafter], twins: int = TWINS) -> Family:
    def build(studio: Studio, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
        for slot in slots:
            yield from studio.ask(task, slot, drafters[task], twins)

    def reasoning(facts: Facts) -> Iterator[str]:
        yield facts.truth["working"]

    return Family(tuple(drafters), build, StillTruth, reasoning, twins=twins)
