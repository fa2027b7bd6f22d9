"""A ridgesmith server for the whole test session. It needs `ridgesmith` on the PATH."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

PATIENCE = 300  # seconds; a first start fetches ONNX Runtime


@contextmanager
def serve(log: Path, *flags: str) -> Iterator[str]:
    """Runs a server on a free port, and yields its URL once it is ready."""
    command = ["ridgesmith", "serve", "--host", "127.0.0.1", "--port", "0", *flags]
    with log.open("w") as file:
        server = subprocess.Popen(command, stderr=file, env=os.environ | {"RUST_LOG": "info"})
    try:
        deadline = time.monotonic() + PATIENCE
        while not (ready := re.search(r"listening on (http://[\d.:]+)\D", log.read_text())):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"ridgesmith did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield ready[1]
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="session")
def ridgesmith(tmp_path_factory: pytest.TempPathFactory) -> Iterator[httpx.Client]:
    """A client of that server, which no proxy setting can send elsewhere."""
    log = tmp_path_factory.mktemp("ridgesmith") / "server.log"
    with serve(log) as url, httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        yield client
