"""ridgesmith as a user runs it: its two commands from the PATH, and its server over HTTP."""

import math
import os
import re
import secrets
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self

CORES = len(os.sched_getaffinity(0))
# About how long each rate is measured for.
SECONDS = 4
MODELS = Path(__file__).parent.parent / "models"
PHOTOS, PRINTS = "fingerphotos.zip?", "fingerprints.zip?"
# A name, the model's file, our request, and the side at which the network draws.
SHIPPED = [
    ("`guided-photo`", "guided-photo.onnx", PHOTOS, 512),
    ("`guided-print` at 512", "guided-print.onnx", PRINTS + "size=512", 512),
    ("`guided-print` at 128", "guided-print.onnx", PRINTS, 320),
    ("`eadc-gan`", "eadc-gan.onnx", PRINTS + "model=eadc-gan", 128),
]


def fresh_seed() -> int:
    """A seed that nothing has cached or been tuned to."""
    return secrets.randbelow(2**50)


def first_image(dataset: Path) -> Path:
    return min((dataset / "raw").iterdir())


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def print_table(title: str | None, rows: Iterator[tuple[str, ...]]) -> None:
    """Prints Markdown as its rows come. The first has the headings."""
    headings = next(rows)
    print(f"\n{title}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def run(folder: Path, command: str) -> str:
    """The log of a command that must succeed."""
    finished = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise SystemExit(f"{command}: {finished.stderr}")
    return finished.stderr


class Process:
    """A server on loopback, for the length of a `with` block. Its command is given a `--port`."""

    def __init__(self, command: Sequence[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.process = subprocess.Popen([*command, "--port", str(self.port)], stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                self.get("/health/ready")
                return
            except OSError:
                time.sleep(0.1)
        raise SystemExit(f"{' '.join(command)} did not start")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def get(self, route: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
        """The answer's last megabyte. With a `body`, the request is a POST."""
        url, last = f"http://127.0.0.1:{self.port}{route}", b""
        request = urllib.request.Request(url, body, {"Content-Type": kind})
        with urllib.request.urlopen(request) as response:
            while part := response.read(1 << 20):
                last = part
        return last

    def download(self, request: str, count: int) -> float:
        """The seconds that a zip of that many people takes."""
        start = time.perf_counter()
        self.get(f"/v1/datasets/{request}&count={count}&seed={fresh_seed()}".replace("?&", "?"))
        return time.perf_counter() - start

    def rate(self, request: str, samples_each: int = 1) -> float:
        """Samples a second. Shorter downloads first warm the server up, and find the count."""
        count = 2 * CORES
        self.download(request, count)
        while (seconds := self.download(request, count)) < SECONDS / 2:
            count = math.ceil(count * min(SECONDS / seconds, 16))
        return count * samples_each / seconds


class Server(Process):
    """`ridgesmith serve`."""

    def __init__(self, flags: str, device: str = "cpu") -> None:
        super().__init__(["ridgesmith", "serve", "--device", device, *flags.split()])

    def save(self, request: str, file: Path) -> Path:
        """Writes one raw picture of the kind that a request for a zip gets."""
        file.write_bytes(self.get("/v1/" + request.replace(".zip", "/1")))
        return file

    def stages(self, request: str) -> dict[str, float]:
        """The mean seconds that a sample spends in each stage."""

        def totals() -> dict[str, float]:
            lines = re.findall(r'stage_seconds_sum\{stage="(\w+)"\} (\S+)', self.get("/metrics").decode())
            return {stage: float(seconds) for stage, seconds in lines if stage != "queue"}

        count = math.ceil(10 * SECONDS / 2 / self.download(request, 10))
        before = totals()
        self.download(request, count)
        return {stage: (seconds - before.get(stage, 0)) / count for stage, seconds in totals().items()}
