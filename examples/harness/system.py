"""A stand-in for the system under test, on NIST's extractor and matcher. Put your own in its place."""

import nbis  # type: ignore[import-not-found, import-untyped, unused-ignore]

THRESHOLD = 40  # the usual one for Bozorth3
EXTRACTOR = nbis.new_nbis_extractor(
    nbis.NbisExtractorSettings(
        min_quality=0.2, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=500
    )
)


class Template:
    """The minutiae of one print."""

    def __init__(self, image: bytes) -> None:
        self.minutiae = EXTRACTOR.extract_minutiae(image)

    def score(self, other: "Template") -> int:
        """Higher means more alike."""
        return int(self.minutiae.compare(other.minutiae))


class System:
    """Enrols and verifies people by one print each."""

    def __init__(self) -> None:
        self.templates: dict[int, Template] = {}

    def enrol(self, person: int, image: bytes) -> None:
        """Keeps the person's template."""
        self.templates[person] = Template(image)

    def verify(self, person: int, image: bytes) -> bool:
        """Whether the print is of the finger that the person enrolled."""
        return self.templates[person].score(Template(image)) >= THRESHOLD
