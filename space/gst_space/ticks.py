"""Which models the leaderboard charts, and in which colour. Both hold across filters, pages and configs."""

from collections.abc import Mapping

from starlette.datastructures import QueryParams

from gstkit.board import Board, Entry

COLOURS = 6  # As many as can be told apart.
_AT_FIRST = 3


def holders(board: Board, form: QueryParams, config: str) -> list[str]:
    """For each colour, the id of the entry that holds it, in any config. A free colour has an empty id."""
    ticked_in = form.get("charted", "")
    if ticked_in not in board.configs:  # Until a visitor chooses, the chart follows the top of the board.
        tops = (
            [s.entry.id for s in board.standings(name)[:_AT_FIRST]] for name in (board.configs[0], config)
        )
        return _padded(next((top for top in tops if charted(board, top, config)), []))
    held = _padded(form.getlist("colour"))
    ticked = dict.fromkeys(form.getlist("chart"))
    drawn = charted(board, held, ticked_in)
    for colour, entry in drawn.items():
        if entry.id not in ticked:
            held[colour] = ""
    kept = {colour: entry.id for colour, entry in drawn.items() if held[colour]}
    free = sorted(set(range(COLOURS)) - set(kept), key=lambda colour: (bool(held[colour]), colour))
    for colour, new in zip(free, (each for each in ticked if each not in kept.values()), strict=False):
        held[colour] = new
    return held


def charted(board: Board, held: list[str], config: str) -> dict[int, Entry]:
    """By colour: each holder, or the same model's entry in this config."""
    everyone, here = board.entries(), {s.entry.id: s.entry for s in board.standings(config)}
    elsewhere = any(each in everyone and each not in here for each in held)
    partners = (
        {a.id: b.id for pair in board.local_pairs() for a, b in (pair, pair[::-1])} if elsewhere else {}
    )
    found: dict[int, Entry] = {}
    for colour, holder in enumerate(held):
        entry = _stand_in(everyone.get(holder), here, partners)
        if entry and entry not in found.values():
            found[colour] = entry
    return found


def _stand_in(holder: Entry | None, here: Mapping[str, Entry], partners: Mapping[str, str]) -> Entry | None:
    return holder and (here.get(holder.id) or here.get(partners.get(holder.id, "")))


def _padded(held: list[str]) -> list[str]:
    return [*held, *[""] * COLOURS][:COLOURS]
