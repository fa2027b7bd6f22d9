"""Rate PNG files with NFIQ 2. Each comes after its length in four bytes, and is answered with one byte."""

import importlib
import os
import sys

# NIST's code prints warnings, which must not mix with the answers.
answers = os.fdopen(os.dup(1), "wb", buffering=0)
silence = os.open(os.devnull, os.O_WRONLY)
os.dup2(silence, 1)

sys.path.insert(0, sys.argv[1])
nbis = importlib.import_module("nbis")
extractor = nbis.new_nbis_extractor(
    nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=True, ppi=500.0
    )
)
# Nobody reads the errors from here on, and a full pipe would block.
os.dup2(silence, 2)
answers.write(b"\0")

while length := sys.stdin.buffer.read(4):
    png = sys.stdin.buffer.read(int.from_bytes(length, "little"))
    try:
        score = extractor.extract_minutiae(png).quality().score
    except nbis.NbisError:
        score = 0
    answers.write(bytes([score]))
