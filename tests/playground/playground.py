"""The page as a user works it, and what the tests share."""

import base64
import os
import subprocess
import zipfile

from playwright.sync_api import expect

KEY = "a-test-key-0123456789abcdef"
CLASSES = ["left_ring", "right_middle", "left_index"]
MARKUP = "<img src=x onerror=alert(1)> <b>'$(id)'</b>"
PATIENCE_MS = 120_000


class Playground:
    def __init__(self, page):
        self.page = page
        self.status = page.get_by_role("status")
        self.alert = page.get_by_role("alert")
        self.samples = page.locator(".sample")

    def open(self, server):
        self.page.goto(server)
        return self.shows(8)

    def shows(self, samples):
        """Waits until a preview of so many samples is finished."""
        expect(self.page.locator("#gallery[aria-busy=false] .sample")).to_have_count(samples)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def choose(self, **options):
        for name, value in options.items():
            field = self.page.locator(f"#options [name={name}]")
            kind = field.first.get_attribute("type")
            if kind in ("radio", "checkbox"):
                field.and_(self.page.locator(f'[value="{value}"]')).check()
            elif kind:
                field.fill(str(value))
            else:
                field.select_option(value)
        return self

    def offered(self):
        """The names of the options that can be seen."""
        return set(self.page.locator("#options [name]:visible").evaluate_all("all => all.map(e => e.name)"))

    def images(self):
        sources = self.page.locator("#gallery img").evaluate_all("all => all.map(image => image.src)")
        return [base64.b64decode(source.split(",")[1]) for source in sources]

    def copy_curl(self, within="#dataset"):
        self.page.locator(f"{within} .copy").click()
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self):
        with self.page.expect_download() as download:
            self.button("Download zip").click()
        return download.value


def run(line, folder, **variables):
    """Runs a shell line in an empty folder, and returns the one file that it makes."""
    environment = os.environ | {"no_proxy": "127.0.0.1"} | variables
    subprocess.run(["sh", "-c", line], cwd=folder, env=environment, check=True, capture_output=True)
    [file] = folder.iterdir()
    return file


def unzip(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
