"""Swagger UI. The `page` fixture fails a test that calls any other host."""

from playwright.sync_api import expect

from .playground import KEY


def test_every_operation_is_listed(page, server, api):
    page.goto(f"{server}/docs")
    expect(page.locator(".opblock")).to_have_count(len(api.get("/openapi.json").json()["paths"]))


def test_an_image_can_be_tried_with_a_key(page, locked_server):
    page.goto(f"{locked_server}/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(KEY)
    page.keyboard.press("Enter")
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Get one contact print").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table img")).to_have_js_property("naturalWidth", 512)
