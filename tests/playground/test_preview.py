"""What the page shows and offers is what the API gives and accepts."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from .playground import CLASSES, MARKUP, run, unzip

ALWAYS = {"model", "seed", "count", "enhance", "format"}
GUIDED = ALWAYS | {"impressions", "fingers", "quality", "pattern", "truth"}


def values(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.value).filter(Boolean)")


def test_the_grid_is_people_by_impressions_with_raw_beside_enhanced(playground, api):
    choice = {"pattern": "whorl", "quality": "high", "skin_tone": 9}
    playground.choose(count=2, impressions=3, seed=40, **choice).shows(6)
    expect(playground.page.locator(".row h2").last).to_have_text("Person 41 right index · whorl · tone 9")
    expected = [
        api.get(f"/v1/fingerphotos/{seed}", params=choice | {"impression": impression, "variant": variant})
        for seed in (40, 41)
        for impression in range(3)
        for variant in ("raw", "clahe")
    ]
    assert playground.images() == [response.content for response in expected]
    boxes = [sample.bounding_box() for sample in playground.samples.all()]
    assert (len({box["x"] for box in boxes}), len({box["y"] for box in boxes})) == (3, 2)


def test_each_model_gets_only_its_own_options(playground, api, page):
    expected = {
        "guided-photo": GUIDED | {"skin_tone", "mirror"},
        "guided-print": GUIDED | {"size"},
        "tiny": ALWAYS | {"fingers", "truncation"},
    }
    # These must not follow the user to a model that refuses them.
    playground.choose(count=1, skin_tone=3, mirror="true", pattern="arch", truth="true")
    for model in api.get("/v1/models").json()["models"]:
        playground.choose(model=model["name"])
        assert playground.offered() == expected.get(model["name"], ALWAYS)
        assert values(page, "[name=format] option") == model["formats"]
        with page.expect_response("**/v1/finger*") as batch:
            playground.button("Shuffle").click()
        assert batch.value.json()["model"] == model["name"]
    playground.choose(model="tiny")
    assert set(values(page, "[name=fingers]:enabled")) == set(CLASSES)


def test_the_words_in_the_form_are_those_of_the_spec(playground, api, page):
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    options = schemas["Options"]["properties"]
    lists = {name: options[name]["items"] for name in ("fingers", "enhance")}
    others = {"size": options["size"], "pattern": schemas["Pattern"], "quality": schemas["Quality"]}
    for name, schema in (lists | others).items():
        words = {str(word) for word in schema["enum"] if word not in ("all", None)}
        assert set(values(page, f"input[name={name}], [name={name}] option")) == words


@pytest.mark.parametrize("mirror", [False, True])
def test_minutiae_are_drawn_where_the_truth_puts_them(playground, api, page, mirror):
    assert page.locator("#gallery svg").count() == 0
    playground.choose(count=1, impressions=1, truth="true", **({"mirror": "true"} if mirror else {}))
    expect(page.locator("#gallery svg")).to_have_count(2)
    expect(page.locator("#gallery .mirrored")).to_have_count(int(mirror))
    truth = api.post("/v1/fingerphotos", json={"seed": 1, "truth": True}).json()["samples"][0]["truth"]
    # Each mark's centre, and the end of its direction line, in pixels of the image as it is on the screen.
    measure = """picture => [...picture.querySelectorAll(".ending, .bifurcation")].map(mark => {
        const box = picture.querySelector("img").getBoundingClientRect();
        const pixel = ({x, y}) => [(x - box.x) / box.width * 512 - 0.5, (y - box.y) / box.height * 512 - 0.5];
        const [centre, tip] = [new DOMPoint(), mark.getPointAtLength(mark.getTotalLength())]
            .map(point => pixel(point.matrixTransform(mark.getScreenCTM())));
        const angle = Math.atan2(centre[1] - tip[1], tip[0] - centre[0]) * 180 / Math.PI;
        return {x: centre[0], y: centre[1], angle, kind: mark.classList[0]};
    })"""
    assert len(truth["minutiae"]) > 10
    for picture, flipped in zip(page.locator(".picture").all(), [False, mirror], strict=True):
        for mark, true in zip(picture.evaluate(measure), truth["minutiae"], strict=True):
            x, angle = (511 - true["x"], 180 - true["angle"]) if flipped else (true["x"], true["angle"])
            assert (mark["x"], mark["y"]) == pytest.approx((x, true["y"]), abs=1)
            assert abs((mark["angle"] - angle + 180) % 360 - 180) < 1 and mark["kind"] == true["kind"]


def test_a_large_dataset_is_previewed_a_page_at_a_time(playground):
    playground.choose(model="plain", count=10_000).shows(24)
    expect(playground.status).to_have_text("10,000 samples. Showing 24.")
    playground.button("Show more").click()
    assert len(set(playground.shows(48).images()[::2])) == 48
    assert "count=10000" in playground.copy_curl()


def test_the_curl_line_and_the_button_save_the_zip_that_is_shown(playground, tmp_path):
    playground.choose(model="guided-print", count=1, size=128, fingers="left_thumb", impressions=3).shows(6)
    files = unzip(run(playground.copy_curl(), tmp_path))
    assert {data for name, data in files.items() if name.endswith(".png")} == set(playground.images())
    download = playground.download()
    # The browser fetched it itself: it never passed through the page.
    assert download.url.startswith("http://") and download.suggested_filename == "fingerprints-1.zip"
    assert unzip(download.path()) == files
    assert json.loads(files["request.json"])["fingers"] == ["left_thumb", "right_index"]


def test_a_close_up_has_the_line_for_its_own_image(playground, tmp_path):
    playground.samples.nth(3).click()
    expect(playground.page.get_by_role("dialog")).to_contain_text("Seed 2, right index, impression 1")
    assert run(playground.copy_curl("#closeup"), tmp_path).read_bytes() == playground.images()[6]


def test_text_from_a_card_stays_text(playground, page):
    playground.choose(model="tiny")
    page.get_by_text("Model card").click()
    expect(page.locator("#card").get_by_text(MARKUP, exact=True)).to_have_count(4)
    assert page.locator("#card img, #card b").count() == 0


def test_any_text_stays_one_word_of_the_curl_line(playground, page):
    # The server refuses such a model name, and URLs escape it, so this goes to the last line of defence.
    show = """async text => (await import("./playground/curl.js"))
        .showCurl(document.querySelector("#dataset"), text)"""
    page.evaluate(show, MARKUP)
    assert shlex.split(playground.copy_curl()) == ["curl", "-fOJ", MARKUP]
