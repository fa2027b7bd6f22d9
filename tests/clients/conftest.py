"""A real server that has an API key, and clients generated as docs/harness.md says."""

import os
import subprocess

import pytest

from examples.harness.conftest import serve

KEY = "a-test-key-0123456789abcdef"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server") / "log", "--api-key", KEY) as url:
        yield url


@pytest.fixture(scope="session")
def run(server):
    """Runs a command that must succeed, where it can find the server, and returns what it printed."""

    def run(*command, cwd=None, **variables):
        known = {"RIDGESMITH_URL": server, "RIDGESMITH_API_KEY": KEY, "no_proxy": "127.0.0.1"}
        environment = os.environ | known | variables
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
        # A failure may quote a whole image.
        report = "\n".join(line[:500] for line in (done.stdout + done.stderr).split("\n"))
        if done.returncode != 0:
            pytest.fail(f"{command[0]} exited with {done.returncode}:\n{report}", pytrace=False)
        return done.stdout

    return run


@pytest.fixture(scope="session")
def generate(run, server):
    """Generates a client from the spec that the server gives, which the generator validates first."""

    def generate(generator, folder, *flags):
        arguments = ["-i", f"{server}/openapi.json", "-g", generator, "-o", folder, *flags]
        # A run this short is not worth Java's optimising compiler.
        run("openapi-generator-cli", "generate", *arguments, JAVA_OPTS="-XX:TieredStopAtLevel=1")

    return generate
