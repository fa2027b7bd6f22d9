"""The server's memory under ever heavier loads."""

import re
import urllib.error
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from features import jpegs
from product import PHOTOS, PRINTS, SHIPPED, Server, fresh_seed


def memory(work: Path) -> Iterator[tuple[str, str]]:
    """The server's peak resident memory. Each load follows the one before."""
    yield "load", "MB"
    with Server("") as server:
        for load in loads(server, jpegs(work)[1]):
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", status)
            yield load, f"{int(kilobytes) * 1024 / 1e6:.0f}"


def loads(server: Server, photo: bytes) -> Iterator[str]:
    """Names each load once it is over."""
    yield "Start-up"
    for name, request, count in [
        ("photos with CLAHE versions", PHOTOS, 300),
        ("prints at 512", PRINTS + "size=512", 300),
        ("prints from `eadc-gan`", PRINTS + "model=eadc-gan", 10_000),
        ("photos with CLAHE versions", PHOTOS, 3000),
        ("prints from `eadc-gan`", PRINTS + "model=eadc-gan", 100_000),
    ]:
        server.download(request, count)
        yield f"A zip of {count:,} {name}"

    def upload(_: int) -> None:
        try:
            server.get("/v1/enhance", photo, "image/jpeg")
        except urllib.error.HTTPError as refusal:
            if refusal.code != 429:
                raise

    with ThreadPoolExecutor(33) as clients:
        download = clients.submit(server.download, PHOTOS, 4000)
        for _, _, request, _ in SHIPPED * 200:
            server.get("/v1/" + request.replace(".zip", f"/{fresh_seed()}"))
        yield "During another, single images from every model, until the cache is full"
        list(clients.map(upload, range(32)))
        yield "And then 32 uploads at once of a 12-megapixel JPEG"
        download.result()
