"""Real servers, and pages in Chromium that fail their test on any script error or breach of the policy."""

import json
import shutil

import httpx
import onnx.parser
import pytest
from playwright.sync_api import expect, sync_playwright

from examples.harness.conftest import serve

from .playground import CLASSES, KEY, MARKUP, PATIENCE_MS, Playground

# A latent generator with classes and truncation, whose 8x8 picture is its own `z`.
LATENT_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
latent (float[N, 64] z, float[N, 3] c, float[1] psi) => (float[N, 1, 8, 8] image)
<int64[4] shape = {-1, 1, 8, 8}, float[3, 1] shifts = {0, 0.25, 0.5}> {
    scaled = Mul(z, psi)
    shift = MatMul(c, shifts)
    values = Add(scaled, shift)
    image = Reshape(values, shape)
}
"""
# One with neither.
PLAIN_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
plain (float[N, 64] z) => (float[N, 1, 8, 8] image) <int64[4] shape = {-1, 1, 8, 8}> {
    image = Reshape(z, shape)
}
"""

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    models = tmp_path_factory.mktemp("models")
    onnx.save(onnx.parser.parse_model(LATENT_GRAPH), models / "tiny.onnx")
    onnx.save(onnx.parser.parse_model(PLAIN_GRAPH), models / "plain.onnx")
    card = {"classes": CLASSES, "description": MARKUP, "data": MARKUP, "licence": MARKUP, "limits": [MARKUP]}
    (models / "tiny.json").write_text(json.dumps(card))
    with serve(models / "log", "--models", str(models)) as url:
        yield url


@pytest.fixture(scope="session")
def locked_server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("locked") / "log", "--api-key", KEY) as url:
        yield url


@pytest.fixture(scope="session")
def api(server):
    with httpx.Client(base_url=server, timeout=PATIENCE_MS / 1000, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        assert chromium, "chromium is not on the PATH"
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read"], reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    page, errors, origins = context.new_page(), [], set()
    page.on("pageerror", lambda error: errors.append(error.message))
    # A refused call is logged too, and some tests are about those.
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("request", lambda call: call.url.startswith("http") and origins.add(call.url.split("/")[2]))
    yield page
    context.close()
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []
    assert len(origins) == 1, "the page called another host"


@pytest.fixture
def playground(page, server):
    return Playground(page).open(server)
