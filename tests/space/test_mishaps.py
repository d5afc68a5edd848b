"""Slips, failures and small screens, in Chromium."""

import csv

import pytest
from playwright.sync_api import expect

from gstkit.board import Entrant, open_board
from gstkit.board.notes import Attempt, Verdict
from gstkit.board.visitors import human_baseline
from gstkit.tasks import GLOBAL_TASKS
from tests.board.models import make_dataset, model_of, replies_of, write_replies
from tests.space.driving import choose, option_of, press, search, settled, tab
from tests.space.serving import serving

pytestmark = pytest.mark.xdist_group("browser")

LONG_NAMES = "meta-llama/Llama-4-Maverick-17B-128E-Instruct", "W" * 74
LOCAL = "GST-Bench-Local"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    board = open_board(make_dataset(tmp_path_factory.mktemp("mishaps") / "gst-bench"))
    for number, name in enumerate([*LONG_NAMES, "third", *(f"filler {n}" for n in range(24))]):
        skill = 1 - number / 10 if number < 3 else 0.3
        board.submit(model_of(board.dataset, skill, seed=number), Entrant(name))
        if number < 3:  # On Local they stand in the other order.
            board.submit(model_of(board.dataset, 0.2 + 0.4 * number, LOCAL), Entrant(name))
    with serving(board, daily_limit=5) as served:
        yield served


@pytest.fixture(autouse=True)
def wide(page):
    page.set_viewport_size({"width": 1280, "height": 800})


def test_long_names_and_angles_fit_small_screens(page):
    panel = tab(page, "leaderboard")
    for width in (1280, 390, 320):
        page.set_viewport_size({"width": width, "height": 800})
        for row in (0, 1):
            box = panel.locator("[data-entry] .average strong").nth(row).bounding_box()
            assert box["x"] + box["width"] <= width == page.evaluate("document.documentElement.scrollWidth")
    panel = tab(page, "browse")
    search(panel, "q0")
    press(panel, "Reveal the answer", "checkbox")
    choose(panel, model=option_of(panel, "third"))
    value = panel.locator(".truth dd")
    short = value.evaluate("dd => (dd.textContent = '1°', dd.offsetHeight)")
    assert value.evaluate("dd => (dd.textContent = '-135°', dd.offsetHeight)") == short


def test_a_search_without_a_match_keeps_the_reveal_and_a_still_has_no_buttons_for_a_video(page, space):
    page.goto(f"{space.url}?tab=browse&q=q1&reveal=on&model={space.board.standings()[0].entry.id}")
    panel = settled(page.locator("#gst-browse"))
    search(panel, "nothing like it")
    search(panel, "q3")
    expect(panel.locator(".guess dt")).to_have_text(LONG_NAMES[0])
    page.set_viewport_size({"width": 390, "height": 700})
    panel.locator("[data-seek]").click()
    expect(panel.locator("video")).to_be_in_viewport()
    search(panel, "l3-1")
    expect(panel.locator(".answer")).to_be_visible()
    expect(panel.locator("[data-seek]")).to_have_count(0)


def test_ticks_keep_their_colours_across_configs_and_the_table_keeps_the_readers_place(page):
    panel = tab(page, "leaderboard")
    press(panel, f"Chart {LONG_NAMES[0]}", "checkbox")
    for config in (LOCAL, "GST-Bench"):
        press(panel, config, "radio")
        expect(panel.locator(".legend span")).to_have_count(2)
        expect(panel.locator(".legend .series2")).to_have_text("third")
        expect(panel.get_by_label("Chart third")).to_be_checked()
    press(panel, "Next")
    expect(panel.locator("[data-entry]").first).to_be_in_viewport()
    panel.get_by_role("button", name="Model", exact=True).press("Enter")
    expect(settled(panel).get_by_role("button", name="Model", exact=True)).to_be_focused()
    search(panel, "thir")
    with page.expect_download() as download:
        panel.get_by_role("link", name="Download CSV").click()
    assert [row["name"] for row in csv.DictReader(download.value.path().read_text().splitlines())] == [
        "third"
    ]
    search(panel, "")
    expect(panel.locator("[data-entry]")).to_have_count(25)


def test_enlarging_is_not_picking_and_a_failed_save_can_be_tried_again(page, space):
    panel = tab(page, "trial")
    choose(panel, task=GLOBAL_TASKS[8].name)
    panel.get_by_alt_text("Option B").click()
    with page.expect_popup() as enlarged:
        panel.get_by_label("Enlarge D").click()
    enlarged.value.close()
    expect(panel.locator(".option.picked figcaption")).to_have_text("B")
    page.route("**/gst/trial?*", lambda route: route.abort(), times=1)
    press(panel, "Check my answer")
    expect(panel.locator(".actions + .failure")).to_be_in_viewport()
    press(panel, "Try again")
    assert [attempt.reply for attempt in space.board.store.notes(Attempt)] == ["B"]

    press(panel, "Next question")
    skipped = panel.locator("[name=q]").input_value()
    panel.locator("video").evaluate("video => (video.dataset.old = 'yes')")
    press(panel, "Skip")
    expect(panel.locator("video[data-old]")).to_have_count(0)
    peeked = panel.locator("[name=q]").input_value()
    assert peeked != skipped
    search(tab(page, "browse"), peeked)
    page.get_by_label("Reveal the answer").check()
    expect(page.locator("#gst-browse .answer")).to_be_visible()
    tab(page, "trial").get_by_alt_text("Option A").click()
    press(panel, "Check my answer")
    assert space.board.store.count(Attempt) == 2
    assert human_baseline(space.board, "GST-Bench").scores.average.n == 1


def test_a_reviewer_corrects_a_slip_and_is_remembered(page, space):
    panel = tab(page, "trial")
    press(panel, "Review", "radio")
    choose(panel, task=GLOBAL_TASKS[6].name)
    uid = panel.locator(".actions code").inner_text()
    panel.get_by_label("Your name").fill("tester")
    for said in ("no", "yes"):
        expect(panel.locator(".actions code")).to_have_text(uid)
        panel.locator(f"[name=view_located][value={said}]").check()
        press(panel, "Save verdict")
        expect(panel.locator(".actions code")).not_to_have_text(uid)
        press(panel, "Correct the last")
    assert [(v.uid, v.passes) for v in space.board.store.notes(Verdict)] == [(uid, False), (uid, True)]
    press(panel, "Answer", "radio")
    press(panel, "Review", "radio")
    expect(panel.get_by_label("Your name")).to_have_value("tester")


def test_each_wrong_file_gets_advice_for_this_page(page, space, tmp_path):
    panel, outcome = tab(page, "submit"), page.locator("#gst-outcome")
    for number, (content, advice) in enumerate(
        [
            (
                '{"uid": "q0", "prediction": "1", "fingerprint": "0123456789abcdef"}',
                "0123456789abcdef",
            ),
            ('{"uid": "elsewhere", "prediction": "1"}', "elsewhere"),
            ('{"uid": "q0", "prediction": "1"}\n{"uid": "l3-1", "prediction": "1"}', "l3-1"),
            ("\n", "3.jsonl"),
        ]
    ):
        (tmp_path / f"{number}.jsonl").write_text(content)
        panel.get_by_test_id("file-upload").first.set_input_files(tmp_path / f"{number}.jsonl")
        expect(outcome).to_contain_text(advice)
        expect(outcome).to_contain_text("The templates on this page")
        expect(outcome).not_to_contain_text("--")
        panel.get_by_label("Clear").click()


def test_two_files_go_in_once_as_a_pair_and_can_be_renamed_and_withdrawn(page, space, tmp_path):
    panel, outcome, data = tab(page, "submit"), page.locator("#gst-outcome"), space.board.dataset
    own, local = (
        write_replies(tmp_path / f"{c}.jsonl", replies_of(data, 0.55, c)) for c in ("GST-Bench", LOCAL)
    )
    panel.get_by_test_id("file-upload").first.set_input_files(own)
    expect(outcome).to_contain_text("5 files left today")
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name=f"Add its {LOCAL} file").click()
    chooser.value.set_files(local)
    expect(panel).to_contain_text(local.name)
    confirm = panel.get_by_role("button", name="Confirm and submit")
    confirm.click()
    expect(outcome).to_contain_text("give the model a name", ignore_case=True)
    expect(outcome.locator(".total")).to_contain_text("Average")
    panel.get_by_label("Model name").fill("third")
    confirm.dblclick()
    expect(outcome.locator("h3")).to_have_text("On the board")
    expect(confirm).to_be_disabled()
    entry = outcome.locator(".notice code").first.inner_text()
    pairs = {a.id: b for a, b in space.board.local_pairs() if a.model.name == "third"}
    assert len(pairs) == 2 and space.board.replies(pairs[entry].id) == replies_of(data, 0.55, LOCAL)
    expect(outcome).to_contain_text(pairs[entry].id)

    panel.get_by_role("button", name="Rename or withdraw").click()
    panel.get_by_label("Entry id").fill(entry)
    panel.get_by_label("New name").fill("fourth")
    panel.get_by_role("button", name="Rename", exact=True).click()
    expect(outcome).to_contain_text("is now called fourth")
    panel.get_by_role("button", name="Withdraw", exact=True).click()
    expect(outcome).to_contain_text("is withdrawn")
    panel.get_by_label("Entry id").fill(next(iter(pairs.keys() - {entry})))
    panel.get_by_role("button", name="Withdraw", exact=True).click()
    expect(outcome).to_contain_text("You have no entry", ignore_case=True)
    assert space.board.hidden() == {entry}


def test_inside_the_hubs_frame_the_address_and_links_reach_the_hubs_page(page, space):
    """The Hub's page is made up here, and nothing is fetched from it."""
    outer = "https://huggingface.co/spaces/operator/gst-bench"
    frame = f"""
        <script>onmessage = ({{data}}) => data.queryString && (window.told = data.queryString)</script>
        <iframe src="{space.url}?tab=browse&q=q5" width="1200" height="900" allow="local-network-access">
        </iframe>"""
    page.context.grant_permissions(["local-network-access"])
    page.route(outer, lambda route: route.fulfill(body=frame, content_type="text/html"))
    page.goto(outer)
    panel = page.frame_locator("iframe").locator("#gst-browse")
    expect(panel.locator("footer code")).to_have_text("q5")
    press(panel, "Next")
    page.wait_for_function("window.told?.includes('q=q6')")
    assert panel.get_by_role("link", name="Copy link").evaluate("a => a.href").startswith(f"{space.url}?")
