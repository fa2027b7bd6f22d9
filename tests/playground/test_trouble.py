"""Refusals, a busy or absent server, and the API key."""

import pytest
from playwright.sync_api import expect

from .playground import KEY, Playground, run, unzip

# Headless Chromium cannot show the picker. This answers for the user, with a real file of the page's own.
PICK_A_FILE = """window.showSaveFilePicker = async ({suggestedName}) =>
    window.picked = await (await navigator.storage.getDirectory()).getFileHandle(suggestedName, {create: true})"""
RECORD_WHAT_IS_SAID = """status => {
    window.said = [];
    new MutationObserver(() => said.push(status.textContent)).observe(status, {childList: true});
}"""
READ_THE_FILE = "async () => [...await (await picked.getFile()).bytes()]"


def busy(route):
    route.fulfill(status=429, headers={"Retry-After": "1"}, json={"status": 429, "detail": "too much work"})


def test_a_busy_server_is_waited_for(playground, page):
    page.route("**/v1/fingerphotos", busy, times=2)
    playground.status.evaluate(RECORD_WHAT_IS_SAID)
    playground.choose(count=1).shows(2)
    assert page.evaluate("said").count("The server is busy. Trying again in 1 s…") == 2
    expect(playground.alert).to_be_hidden()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (busy, "too much work"),
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "answered 502"),
        (lambda route: route.fulfill(body='{"samples": ['), "broke off"),
    ],
)
def test_a_failure_is_explained_and_can_be_tried_again(playground, page, answer, words):
    page.route("**/v1/fingerphotos", answer)
    playground.choose(count=1)
    expect(playground.alert).to_contain_text(words)
    page.unroute("**/v1/fingerphotos")
    playground.button("Try again").click()
    playground.shows(2)
    expect(playground.alert).to_be_hidden()


def test_bad_options_are_named(playground):
    playground.choose(seed=-1)
    expect(playground.alert).to_contain_text("Seed:")
    playground.choose(model="tiny", seed=1, count=250_000).shows(24)
    playground.button("Download zip").click()
    expect(playground.alert).to_contain_text("count:")


def unlock(page, server):
    playground = Playground(page)
    page.goto(server)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    return playground.shows(8).choose(model="guided-print", size=128, count=1).shows(2)


def test_a_wrong_key_is_asked_for_again(page, locked_server):
    page.goto(locked_server)
    for key in ("wrong", "ключ"):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("does not accept")
        expect(page.get_by_label("API key")).to_be_focused()


def test_with_a_key_the_zip_streams_to_a_file_and_the_key_stays_in_its_header(page, locked_server, tmp_path):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.add_init_script(PICK_A_FILE)
    playground = unlock(page, locked_server)
    line = playground.copy_curl()
    playground.button("Download zip").click()
    expect(playground.status).to_have_text("Saved fingerprints-1.zip.")
    assert bytes(page.evaluate(READ_THE_FILE)) == run(line, tmp_path, RIDGESMITH_API_KEY=KEY).read_bytes()
    assert KEY not in " ".join([line, page.url, page.content(), *urls])
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_a_cancelled_download_saves_no_part_of_the_zip(page, locked_server):
    page.add_init_script(PICK_A_FILE)
    playground = unlock(page, locked_server).choose(count=50_000)
    playground.button("Download zip").click()
    playground.button("MB)").click()
    expect(playground.button("Download zip")).to_be_visible()
    assert page.evaluate(READ_THE_FILE) == []


def test_with_a_key_a_browser_without_the_picker_still_saves_the_zip(page, locked_server):
    page.add_init_script("window.showSaveFilePicker = undefined")
    playground = unlock(page, locked_server)
    assert set(playground.images()) <= set(unzip(playground.download().path()).values())
