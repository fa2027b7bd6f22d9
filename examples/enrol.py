"""Enrols synthetic people in a service, several at once, and reports how it coped.

    python examples/enrol.py http://127.0.0.1:9000 --people 10000

Change `enrol` to suit your service's API.
"""

import argparse
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

PATIENCE = 60  # seconds for one request
ATTEMPTS = 30  # at a ridgesmith that keeps saying that it is busy


def enrol(service: httpx.Client, person: int, image: httpx.Response) -> httpx.Response:
    """One enrolment in the system under test."""
    headers = {"Content-Type": image.headers["Content-Type"]}
    return service.put(f"/people/{person}", content=image.content, headers=headers)


def capture(ridgesmith: httpx.Client, person: int, file_format: str) -> httpx.Response:
    """The first impression of the person's right index finger, at the size that matchers need."""
    query = {"size": "512", "quality": "high", "format": file_format}
    for _ in range(ATTEMPTS):
        image = ridgesmith.get(f"/v1/fingerprints/{person}", params=query)
        if image.status_code != httpx.codes.TOO_MANY_REQUESTS:
            break
        time.sleep(int(image.headers["Retry-After"]))
    return image.raise_for_status()


def visit(ridgesmith: httpx.Client, service: httpx.Client, person: int, file_format: str) -> float | str:
    """The seconds that the service took to enrol a person, or else what went wrong."""
    image = capture(ridgesmith, person, file_format)
    try:
        answer = enrol(service, person, image)
    except httpx.TransportError as error:
        return type(error).__name__
    return answer.elapsed.total_seconds() if answer.is_success else f"HTTP {answer.status_code}"


def report(outcomes: list[float | str], seconds: float) -> bool:
    """Prints the rate, the latencies and the failures, and tells whether everyone was enrolled."""
    latencies = sorted(outcome for outcome in outcomes if isinstance(outcome, float))
    failures = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    rate = len(latencies) / seconds
    print(f"enrolled {len(latencies)} of {len(outcomes)} in {seconds:.1f} s, {rate:.0f} a second")
    if latencies:
        ranks = (f"p{rank} {latencies[len(latencies) * rank // 100] * 1000:.1f} ms" for rank in (50, 95, 99))
        print("the service's latency:", ", ".join(ranks))
    for failure, count in failures.most_common():
        print(f"failed with {failure}: {count}")
    return not failures


def main() -> None:
    """Runs the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("service", help="the enrolment service's URL")
    parser.add_argument("--ridgesmith", default="http://127.0.0.1:8080", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="the first person; default: %(default)s")
    parser.add_argument("--people", type=int, default=100, help="default: %(default)s")
    parser.add_argument("--format", default="png", help="such as wsq or an2; default: %(default)s")
    parser.add_argument("--clients", type=int, default=8, help="requests at once; default: %(default)s")
    flags = parser.parse_args()

    key = os.environ.get("RIDGESMITH_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    limits = httpx.Limits(max_connections=flags.clients, max_keepalive_connections=flags.clients)
    people = range(flags.seed, flags.seed + flags.people)
    start = time.monotonic()
    with (
        httpx.Client(base_url=flags.ridgesmith, timeout=PATIENCE, limits=limits, headers=headers) as source,
        httpx.Client(base_url=flags.service, timeout=PATIENCE, limits=limits) as service,
        ThreadPoolExecutor(flags.clients) as pool,
    ):
        try:
            outcomes = list(pool.map(lambda person: visit(source, service, person, flags.format), people))
        except httpx.HTTPStatusError as error:
            sys.exit(f"ridgesmith refused: {error.response.text}")
        except httpx.TransportError as error:
            sys.exit(f"no answer from `ridgesmith serve` at {flags.ridgesmith}: {error}")
    sys.exit(0 if report(outcomes, time.monotonic() - start) else 1)


if __name__ == "__main__":
    main()
