"""The page by keyboard, on a phone and in both colour schemes."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .playground import Playground


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            assert target.evaluate("element => getComputedStyle(element).outlineStyle") == "solid"
            return
    pytest.fail(f"Tab never reaches {target}")


def test_the_keyboard_alone_does_everything(playground, page):
    steps = [
        (page.get_by_label("Seed"), ["5"]),
        (page.get_by_label("People"), ["1"]),
        (page.get_by_label("Left thumb"), ["Space"]),
        (page.get_by_label("Typical"), ["ArrowRight"]),
        (page.get_by_label("Each person's own"), ["ArrowRight", "ArrowRight"]),
        (page.get_by_label("Pattern"), ["w"]),
        (playground.button("Copy curl"), ["Enter"]),
    ]
    for target, keys in steps:
        tab_to(page, target)
        for key in keys:
            page.keyboard.press(key)
    query = (
        "seed=5&count=1&impressions=2&fingers=left_thumb,right_index&quality=high&skin_tone=2&pattern=whorl"
    )
    assert query in page.evaluate("navigator.clipboard.readText()")

    expect(page.locator(".row h2").last).to_have_text("Person 5 right index · whorl · tone 2")
    tab_to(page, playground.button("Download zip"))
    with page.expect_download():
        page.keyboard.press("Enter")
    tab_to(page, playground.samples.first)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(playground.samples.first).to_be_focused()


@pytest.mark.parametrize(
    ("width", "scheme"), [(320, "light"), (390, "dark"), (1280, "light"), (1280, "dark")]
)
def test_it_fits_the_screen_and_passes_an_accessibility_audit(page, server, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    playground = Playground(page).open(server)
    expect(playground.samples.first).to_be_in_viewport()
    if width < 800:
        page.get_by_text("More options").click()
    page.get_by_text("Model card").click()
    playground.choose(truth="true", count=1).shows(2)
    for opener in (page.locator("h1"), playground.samples.first):
        opener.click()
        overflow = "all => all.map(element => element.scrollWidth - element.clientWidth)"
        assert page.locator("html, dialog, #options").evaluate_all(overflow) == [0, 0, 0]
        audit = Axe().run(page)
        assert audit.violations_count == 0, audit.generate_report()
