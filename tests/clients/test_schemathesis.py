"""schemathesis, with every check on and every failure counted. hooks.py says what shapes its requests."""

from pathlib import Path

from .conftest import KEY

# Fixed, so that a run repeats. To search further, raise EXAMPLES or change SEED.
SEED, EXAMPLES = 1, 25


def test_schemathesis_finds_nothing(run, server, tmp_path):
    printed = run(
        "schemathesis",
        "run",
        f"{server}/openapi.json",
        "--checks=all",
        f"--header=Authorization: Bearer {KEY}",
        f"--seed={SEED}",
        f"--max-examples={EXAMPLES}",
        "--generation-database=none",
        # The clock must fail a server that hangs, and not a machine that is busy.
        "--request-timeout=120",
        "--max-response-time=120",
        "--suppress-health-check=too_slow",
        cwd=tmp_path,
        SCHEMATHESIS_HOOKS=str(Path(__file__).with_name("hooks.py")),
    )
    print(printed)
    assert "No issues found" in printed
