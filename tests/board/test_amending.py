"""Names, pairs and ranks as a board grows, and the board as plain pages."""

import re

import pytest

from gstkit.board import Entrant, open_board, visitors
from gstkit.board.notes import Verdict
from gstkit.board.verified import write_verified
from gstkit.errors import InputError
from tests.board.models import make_dataset, model_of

LOCAL = "GST-Bench-Local"


@pytest.fixture
def board(tmp_path):
    return open_board(make_dataset(tmp_path / "gst-bench"))


def test_a_second_version_leaves_the_first_pair_alone_and_a_pair_can_be_stated(board):
    def send(skill, config="GST-Bench", sender=""):
        return board.submit(model_of(board.dataset, skill, config), Entrant("seer"), sender=sender).entry.id

    def pairs():
        return {first.id: second.id for first, second in board.local_pairs()}

    one, its_local, two, other_local = send(0.2), send(0.9, LOCAL, "10.0.0.1"), send(0.6), send(0.3, LOCAL)
    board.rename(one, "seer, first try")
    assert pairs() == {one: its_local, two: other_local}
    board.pair(two, its_local)
    assert pairs() == {two: its_local, one: other_local}
    with pytest.raises(InputError, match="a pair is"):
        board.pair(its_local, one)


def test_a_new_name_lasts_and_ranks_never_fall_with_the_score(board):
    ids = [board.submit(model_of(board.dataset, n / 8), Entrant("m")).entry.id for n in range(9)]
    board.rename(ids[0], "mended")
    again = open_board(board.dataset)
    assert again.entries()[ids[0]].model.name == "mended"
    ranks = [standing.rank for standing in again.standings()]
    assert ranks == sorted(ranks) and len(set(ranks)) > 2


def test_the_static_pages_hold_the_board_and_every_file_that_they_show(board, tmp_path, cli):
    board.submit(model_of(board.dataset, 1), Entrant("<b>seer"))
    result = cli("publish", "--static", "--out", tmp_path / "site", "--data", board.dataset.path)
    assert result.status == 0, result.err
    page = (tmp_path / "site/index.html").read_text()
    assert "&lt;b&gt;seer" in page and "<b>seer" not in page
    shown = re.findall(r'src="([^"]+)"', page)
    assert shown and all((tmp_path / "site" / path).is_file() for path in shown)


def test_a_verified_subset_replaces_no_other_dataset_and_stays_out_of_its_source(board, tmp_path):
    verdicts = [Verdict("GST-Bench", "q0", "reviewer", True, True, "2026-01-01")]
    other = write_verified(board.dataset, verdicts, tmp_path / "subset")
    assert write_verified(board.dataset, verdicts, other.path).fingerprint == other.fingerprint
    for source, out in ((board.dataset, board.dataset.path / "inner"), (other, board.dataset.path)):
        with pytest.raises(InputError, match="Choose another"):
            write_verified(source, verdicts, out)


def test_an_answer_that_was_shown_first_stays_out_of_the_human_baseline(board):
    first, second = [q for q in board.dataset.questions("GST-Bench") if q.answer in "ABCD"][:2]
    visitors.attempt(board, "GST-Bench", first.uid, "a", first.answer)
    visitors.attempt(board, "GST-Bench", second.uid, "a" + visitors.SHOWN, second.answer)
    assert visitors.human_baseline(board, "GST-Bench").scores.average.n == 1
