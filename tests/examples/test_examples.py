"""The example programs work, and the docs quote them as they are."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from examples.harness.conftest import serve
from examples.mock_service import MockService

KEY = "an-example-key-0123456789"


@pytest.fixture(scope="module")
def ridgesmith(tmp_path_factory):
    # With room for fewer prints than the script asks for at once, so that it has to wait.
    with serve(tmp_path_factory.mktemp("server") / "log", "--api-key", KEY, "--lane-megapixels", "1") as url:
        yield url


@pytest.fixture
def service():
    with MockService(0) as service:
        threading.Thread(target=service.serve_forever).start()
        yield service
        service.shutdown()


def enrol(ridgesmith, service, *flags):
    target = f"http://127.0.0.1:{service.server_port}"
    command = [sys.executable, "examples/enrol.py", target, "--ridgesmith", ridgesmith, *flags]
    environment = os.environ | {"RIDGESMITH_API_KEY": KEY, "no_proxy": "127.0.0.1"}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def test_everyone_is_enrolled_once_and_refusals_are_counted(ridgesmith, service):
    first = enrol(ridgesmith, service, "--people", "12")
    assert (first.returncode, len(service.files)) == (0, 12), first.stderr
    assert "enrolled 12 of 12" in first.stdout and "p99" in first.stdout

    overlapping = enrol(ridgesmith, service, "--seed", "10", "--people", "5")
    assert overlapping.returncode == 1
    assert "enrolled 2 of 5" in overlapping.stdout and "failed with HTTP 409: 3" in overlapping.stdout


def test_a_wrong_format_stops_the_run_with_the_reason(ridgesmith, service):
    run = enrol(ridgesmith, service, "--format", "gif")
    assert run.returncode == 1 and "`gif`" in run.stderr and "Traceback" not in run.stderr
    assert not service.people


def test_a_server_that_cannot_start_fails_the_fixture_with_its_log(tmp_path):
    with (
        pytest.raises(RuntimeError, match="no-such-folder"),
        serve(tmp_path / "log", "--models", str(tmp_path / "no-such-folder")),
    ):
        pass


def test_the_docs_quote_files_that_ci_runs():
    blocks = re.findall(r"```(?:python|ts)\n(.*?)```", Path("docs/harness.md").read_text(), re.DOTALL)
    files = {file.read_text() for file in Path("examples").rglob("*") if file.suffix in (".py", ".ts")}
    assert blocks and set(blocks) <= files


def test_the_docs_steps_turn_a_matchers_scores_into_a_det_curve(tmp_path):
    section = Path("docs/harness.md").read_text().split("## Your matcher's DET curve")[1]
    steps = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].replace("--count 300", "--count 15")
    (tmp_path / "examples").symlink_to(Path("examples").resolve())
    subprocess.run(["sh", "-ec", steps], cwd=tmp_path, check=True)
    report = json.loads((tmp_path / "det/report.json").read_text())
    assert report["synthetic"]["verification"]["eer"]["percent"] < 35  # chance is 50
    assert len(report["synthetic"]["verification"]["det"]) > 5
