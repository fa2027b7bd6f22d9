"""Times the features that have no peer, on a small and a large input."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import peers
from product import PRINTS, Server, first_image, run, timed

Cells = tuple[str, ...]


def features(work: Path) -> Iterator[Cells]:
    """Milliseconds on every core."""
    yield "job", "small", "ms", "large", "ms"
    for job, (small, small_seconds), (large, large_seconds) in (*commands(work), *requests(work)):
        yield job, small, f"{1e3 * small_seconds:,.1f}", large, f"{1e3 * large_seconds:,.1f}"


Timing = tuple[str, float]


def commands(work: Path) -> Iterator[tuple[str, Timing, Timing]]:
    def both(job: str, command: str, unit: str, counts: tuple[int, int]) -> tuple[str, Timing, Timing]:
        small, large = (
            (f"{count:,} {unit}", timed(partial(run, work, command.format(count)))) for count in counts
        )
        return job, small, large

    generate = "ridgesmith generate fingerprints --size 512 --count {0} --out set{0}"
    yield both("`generate`, from start-up", generate, "prints", (10, 1000))
    yield both("`prepare`", "ridgesmith-train prepare set{0}/raw --out prepared{0}", "prints", (10, 1000))
    evaluate = "ridgesmith evaluate set{0} --skip nfiq2,fid,pipelines --out report{0}"
    yield both("`evaluate`, all pairs", evaluate, "prints", (10, 1000))


def jpegs(work: Path) -> list[bytes]:
    """A 512x512 photo, and a phone's 12-megapixel frame with a finger that fills its height."""
    photo = peers.read(first_image(work / "photos"))
    frame = cv2.copyMakeBorder(cv2.resize(photo, (3000, 3000)), 0, 0, 500, 500, cv2.BORDER_REPLICATE)
    return [cv2.imencode(".jpg", picture)[1].tobytes() for picture in (photo, frame)]


def requests(work: Path) -> Iterator[tuple[str, Timing, Timing]]:
    with Server("") as server:
        for pipeline in ("clahe", "clahe_denoise"):
            route = f"/v1/enhance?pipeline={pipeline}"
            small, large = (
                min(timed(partial(server.get, route, upload, "image/jpeg")) for _ in range(3))
                for upload in jpegs(work)
            )
            yield f"`{route}`", ("a 512x512 JPEG", small), ("a 12-megapixel one", large)
        formats = [f"format={name}" for name in ("png", "jpeg", "jp2", "wsq", "iso19794_4", "an2")]
        for option in (*formats, "truth=true"):
            small, large = (1 / server.rate(f"{PRINTS}{option}&size={size}") for size in (128, 512))
            yield f"A zip with `{option}`", ("each print at 128", small), ("at 512", large)
