"""Scores the trials in a pairs.csv, and prints a table for `ridgesmith evaluate --scores`."""

import argparse
import csv
import functools
import sys
from pathlib import Path

from system import Template

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pairs", type=Path, help="a table with the columns `probe` and `reference`")
parser.add_argument("images", type=Path, help="the folder that its names start from")
arguments = parser.parse_args()


@functools.cache
def template(name: str) -> Template:
    """Each image is in many trials, and is extracted once."""
    return Template((arguments.images / name).read_bytes())


scores = csv.writer(sys.stdout, lineterminator="\n")
scores.writerow(["probe", "reference", "score"])
with arguments.pairs.open(newline="", encoding="utf-8") as pairs:
    for pair in csv.DictReader(pairs):
        probe, reference = pair["probe"], pair["reference"]
        scores.writerow([probe, reference, template(probe).score(template(reference))])
