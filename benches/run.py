"""Measures ridgesmith and its peers side by side, and prints the tables of docs/performance.md.

`make bench` runs it. Name some of `serving`, `stages`, `service`, `training`, `features` and `memory`
to run only those.
"""

import itertools
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import peers
import plain_pytorch
from features import features
from memory import memory
from product import (
    CORES,
    MODELS,
    PHOTOS,
    PRINTS,
    SECONDS,
    SHIPPED,
    Server,
    first_image,
    fresh_seed,
    print_table,
    run,
    timed,
)

Row = tuple[str, str, float, float]


def serving(work: Path) -> Iterator[Row]:
    """Samples a second on every core. Ours are always a zip over HTTP."""
    # Untrained weights cost what trained ones do.
    (work / "models").mkdir()
    for name, data, preset in [
        ("wide", "prints", "eadc-gan --width 64"),
        ("style", "photos", "stylegan2-ada --size 512 --widths published --conditional false"),
    ]:
        run(work, f"ridgesmith-train fit {preset} --data {data}/raw --out {name} --name {name} --steps 0")
        shutil.copy(work / name / "model.onnx", work / "models" / f"{name}.onnx")
    photo, small = first_image(work / "photos"), first_image(work / "prints")
    papers_photos, papers_prints = partial(peers.papers_photos, photo), partial(peers.papers_prints, small)
    # Writing the models out would disturb the first rows.
    os.sync()
    with Server(f"--models {work}/models") as server:
        for name, request, impressions, papers in [
            ("`guided-photo`", PHOTOS, 1, papers_photos),
            ("`guided-print` at 128", PRINTS, 1, papers_prints),
            ("`guided-print` at 128, four impressions", PRINTS + "impressions=4", 4, papers_prints),
            ("`eadc-gan`", PRINTS + "model=eadc-gan", 1, papers_prints),
            ("`eadc-gan` at width 64", PRINTS + "model=wide", 1, papers_prints),
        ]:
            yield name, "the papers' stack", *in_turns(partial(server.rate, request, impressions), papers)
        style = ("StyleGAN2 at 512", f"{work}/models/style.onnx", PHOTOS + "model=style", 512)
        for name, file, request, side in [*SHIPPED, style]:
            peer = partial(peers.fastapi, MODELS / file, side, server.save(request, work / "picture.png"))
            yield name, "itself in PyTorch and FastAPI", *in_turns(partial(server.rate, request), peer)


def in_turns(ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """The best rate of each in three turns. Whatever else the hardware does only ever slows one."""
    our_rates, their_rates = zip(*((ours(), theirs()) for _ in range(3)))
    return max(our_rates), max(their_rates)


def stages(work: Path) -> Iterator[Row]:
    """Passes a second on one core. Ours are read from /metrics, and include converting their pixels."""
    with Server("--workers 1") as server:
        for name, file, request, side in SHIPPED:
            spent = server.stages(request)
            print(
                f"<!-- {name}, ms: {json.dumps({stage: round(1e3 * each, 2) for stage, each in spent.items()})} -->"
            )
            yield (
                f"{name}, network alone",
                "onnxruntime, fp32",
                1 / spent["render"],
                peers.onnx(MODELS / file, side),
            )
        for pipeline in ("clahe", "clahe_denoise"):
            ours = 1 / server.stages(f"{PHOTOS}enhance={pipeline}")["enhance"]
            yield f"`{pipeline}`", "OpenCV", ours, peers.opencv(first_image(work / "photos"), pipeline)


def service(work: Path) -> Iterator[Row]:
    """Photos a second through each interface, beside the zip."""
    with Server("--workers 1") as server:
        one_worker = server.rate(PHOTOS)
    with Server("") as server:
        zipped = server.rate(PHOTOS)
        count = round(zipped * SECONDS)
        yield f"a zip on {CORES} cores", "one core", zipped, one_worker
        batch = json.dumps({"seed": fresh_seed(), "count": min(count, 400)})
        yield (
            "a JSON batch",
            "a zip",
            min(count, 400) / timed(lambda: server.get("/v1/fingerphotos", batch.encode())),
            zipped,
        )

        def command_line() -> float:
            (work / "generated.zip").unlink(missing_ok=True)
            command = f"ridgesmith generate fingerphotos --count {count} --out generated.zip"
            return count / timed(lambda: run(work, command))

        yield "the command line", "a zip", *in_turns(command_line, partial(server.rate, PHOTOS))

        def single(seed: int) -> float:
            return timed(lambda: server.get(f"/v1/fingerphotos/{seed}"))

        def singles(count: int) -> list[float]:
            return sorted(single(fresh_seed()) for _ in range(count))

        with ThreadPoolExecutor(32) as clients:
            seconds = timed(lambda: list(clients.map(singles, [count // 32] * 32)))
            yield (
                "32 clients, one raw photo each time",
                "a zip of raw photos",
                count // 32 * 32 / seconds,
                server.rate(PHOTOS + "enhance=none"),
            )
            idle, seed = singles(200), fresh_seed()
            cached = sorted(single(seed) for _ in range(200))
            yield "a cached photo, median", "a fresh one", 1 / cached[100], 1 / idle[100]
            download = clients.submit(server.download, PHOTOS, 2 * count)
            busy = sorted(
                itertools.takewhile(lambda _: not download.done(), map(single, itertools.count(seed + 1)))
            )
            yield (
                "a photo during a download, 99th percentile",
                "when idle",
                1 / busy[len(busy) * 99 // 100],
                1 / idle[198],
            )


def training(work: Path) -> Iterator[Row]:
    """Images a second on one core, at 128x128 with default options."""
    for preset, data, make, batch, steps in [
        ("eadc-gan", "prints", plain_pytorch.eadc_gan, 64, 10),
        ("stylegan2-ada", "photos", plain_pytorch.stylegan2, 16, 16),
    ]:
        # The peer has neither classes nor augmentation.
        plain = "--conditional false --ada-target 1" if preset == "stylegan2-ada" else ""
        options = f"{plain} --device cpu --threads 1 --fid-images 0 --steps {2 * steps} --save-every {steps}"
        run(work, f"ridgesmith-train fit {preset} --data {data}/raw --out {preset} {options}")
        warm = json.loads((work / preset / "figures.jsonl").read_text().splitlines()[-1])
        peer = plain_pytorch.steps_per_second(make(batch), steps)
        yield f"training `{preset}`", "plain fp32 PyTorch", warm["steps_per_second"] * batch, peer * batch


def ratios(rows: Iterator[Row]) -> Iterator[tuple[str, ...]]:
    yield "job", "against", "ridgesmith", "that", "ratio"
    for job, peer, ours, theirs in rows:
        yield job, peer, f"{ours:,.1f}", f"{theirs:,.1f}", f"{ours / theirs:.2f}"


def busy_share() -> float:
    """The share of the next second that other programs use, on Linux."""
    before = Path("/proc/uptime").read_text().split()
    time.sleep(1)
    elapsed, idle = (
        float(now) - float(then) for now, then in zip(Path("/proc/uptime").read_text().split(), before)
    )
    return 1 - idle / elapsed / (os.cpu_count() or 1)


def main() -> None:
    comparisons = {table.__name__: table for table in (serving, stages, service, training)}
    others = {table.__name__: table for table in (features, memory)}
    if busy_share() > 0.15:
        sys.exit("The machine is busy, which would spoil the ratios: stop other work first.")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run(work, "ridgesmith generate fingerprints --count 64 --out prints")
        run(work, "ridgesmith generate fingerphotos --count 16 --out photos")
        for name in sys.argv[1:] or [*comparisons, *others]:
            if name in comparisons:
                print_table(comparisons[name].__doc__, ratios(comparisons[name](work)))
            else:
                print_table(others[name].__doc__, others[name](work))


if __name__ == "__main__":
    main()
