import httpx
import pytest
from system import System

PEOPLE = range(1, 21)


def capture(ridgesmith: httpx.Client, person: int, impression: int, finger: str = "right_index") -> bytes:
    # Matchers need size=512: the whole finger at 500 ppi.
    query = httpx.QueryParams(finger=finger, impression=impression, size=512, quality="high")
    return ridgesmith.get(f"/v1/fingerprints/{person}", params=query).raise_for_status().content


@pytest.fixture(scope="module")
def system(ridgesmith: httpx.Client) -> System:
    system = System()
    for person in PEOPLE:
        system.enrol(person, capture(ridgesmith, person, impression=0))
    return system


def test_people_are_recognised_by_a_new_impression(ridgesmith: httpx.Client, system: System) -> None:
    accepted = [system.verify(person, capture(ridgesmith, person, impression=1)) for person in PEOPLE]
    assert sum(accepted) >= 0.9 * len(PEOPLE)


def test_strangers_are_rejected(ridgesmith: httpx.Client, system: System) -> None:
    assert not any(system.verify(person, capture(ridgesmith, person + 1000, 1)) for person in PEOPLE)


def test_the_wrong_finger_is_rejected(ridgesmith: httpx.Client, system: System) -> None:
    assert not any(system.verify(person, capture(ridgesmith, person, 1, "left_ring")) for person in PEOPLE)
