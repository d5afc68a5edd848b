"""Working the page as a visitor does."""

from playwright.sync_api import expect

TABS = {"leaderboard": "Leaderboard", "browse": "Browse", "trial": "Try it yourself", "submit": "Submit"}


def settled(panel):
    expect(panel).to_have_attribute("aria-busy", "false")
    return panel


def tab(page, name):
    page.get_by_role("tab", name=TABS[name]).click()
    panel = page.locator(f"#gst-{name}")
    expect(panel).to_be_visible()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return panel if name == "submit" else settled(panel)


def choose(panel, **values):
    for name, value in values.items():
        panel.locator(f"select[name={name}]").select_option(value)
        settled(panel)


def option_of(panel, name):
    return panel.locator("option", has_text=name).first.get_attribute("value")


def press(panel, name, role="button"):
    panel.get_by_role(role, name=name, exact=True).first.click()
    settled(panel)


def search(panel, text):
    panel.get_by_role("searchbox").fill(text)
    panel.get_by_role("searchbox").press("Enter")
    settled(panel)


def share_of(mark, whole):
    """Where a mark's centre lies on a picture, as shares of its width and height."""
    a, b = mark.bounding_box(), whole.bounding_box()
    return tuple(
        (a[axis] + a[size] / 2 - b[axis]) / b[size] for axis, size in (("x", "width"), ("y", "height"))
    )
