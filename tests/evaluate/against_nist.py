"""Measure a generated dataset with NIST's C code, and compare with the report on it.

Usage: against_nist.py DATASET REPORT.json
"""

import itertools
import json
import statistics
import sys
from pathlib import Path

import nbis

files = sorted(Path(sys.argv[1], "raw").glob("*.png"))
report = json.loads(Path(sys.argv[2]).read_text())
extractor = nbis.new_nbis_extractor(
    nbis.NbisExtractorSettings(
        min_quality=0.2, get_center=False, check_fingerprint=False, compute_nfiq2=True, ppi=500.0
    )
)
prints = [(file.stem.split("_")[0], extractor.extract_minutiae(file.read_bytes())) for file in files]
scores = {True: [], False: []}
for (person, first), (other, second) in itertools.combinations(prints, 2):
    scores[person == other].append(first.compare(second))

realism, own = report["realism"], report["synthetic"]
# The wheel hands minutiae to Bozorth3 without sorting and folding them as NIST's tool does.
for name, ours, theirs, tolerance in [
    ("NFIQ 2", realism["nfiq2"]["synthetic"], [found.quality().score for _, found in prints], 0.0001),
    ("minutiae", realism["minutiae"]["synthetic"], [len(found.get()) for _, found in prints], 0.03),
    ("mated", own["mated"], scores[True], 0.06),
    ("strangers", own["strangers"], scores[False], 0.03),
]:
    expected = statistics.mean(theirs)
    print(f"{name}: {ours['mean']} against {expected:.5g}")
    assert ours.get("pairs", ours.get("images")) == len(theirs)
    assert abs(ours["mean"] - expected) <= tolerance * expected

distance = realism["distance"]
assert distance["fid"] < 0.1, f"a set is at no distance from itself: {distance}"
