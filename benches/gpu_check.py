"""Checks serving, training and speed on a GPU, and prints a table. It fails if any check does.

`make gpu-check` runs it. `--device cpu --size 32` rehearses it without a GPU, and then misses the speeds.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import peers
from product import (
    MODELS,
    PHOTOS,
    PRINTS,
    SHIPPED,
    Server,
    fresh_seed,
    print_table,
    run,
)

# A check, its figure, its target, and whether it is met.
Check = tuple[str, str, str, bool]
LEAST_PSNR = 38
LEAST_RATES = {PHOTOS: 1500, PRINTS + "model=eadc-gan": 50_000}
STYLEGANS = ["stylegan2-ada", "stylegan3-t", "stylegan3-r"]


def training(work: Path, device: str, size: int) -> Iterator[Check]:
    """Trains each preset for a few steps. The StyleGANs' models are kept for `serving`."""
    for preset in ["guided-print", "guided-photo", "eadc-gan", "adc-gan", *STYLEGANS]:
        is_style = preset in STYLEGANS
        batch, steps = (32, 16) if device != "cpu" else (2, 2)
        options = (
            f"--batch {batch} --steps {2 * steps} --save-every {steps} --device {device} --precision bf16"
        )
        options += " --data photos/raw" if is_style or "photo" in preset else " --data prints/raw"
        options += f" --size {size} --widths published --conditional false" if is_style else ""
        options += "" if preset.startswith("guided") else " --fid-images 0"
        run(work, f"ridgesmith-train fit {preset} {options} --out {preset} --name {preset}")
        warm = json.loads((work / preset / "figures.jsonl").read_text().splitlines()[-1])
        seconds = 1000 / batch / warm["steps_per_second"]
        yield (
            f"training `{preset}` in bf16",
            f"{seconds:.1f} s/kimg",
            "finite losses",
            None not in warm.values(),
        )
        if is_style:
            shutil.copy(work / preset / "model.onnx", work / "models" / f"{preset}.onnx")


def serving(work: Path, device: str) -> Iterator[Check]:
    """Compares each model's pictures with those of its full-precision graph on the CPU."""
    shipped = [
        ("guided-print", "fingerprints --size 512"),
        ("guided-photo", "fingerphotos"),
        ("eadc-gan", "fingerprints"),
    ]
    for name, _ in shipped:
        # Under another key, the int8 form is not found.
        graph = (MODELS / f"{name}.onnx").read_bytes().replace(b"ridgesmith.int8", b"_idgesmith.int8")
        (work / "models" / f"exact-{name}.onnx").write_bytes(graph)
    cases = [(name, f"exact-{name}", kind) for name, kind in shipped]
    for name, exact, kind in cases + [(preset, preset, "fingerphotos") for preset in STYLEGANS]:
        seed, logs = fresh_seed(), ""
        for out, options in [
            ("batch", f"--model {name} --device {device} --seed {seed} --count 6"),
            ("alone", f"--model {name} --device {device} --seed {seed + 2}"),
            ("exact", f"--model {exact} --device cpu --seed {seed} --count 6"),
        ]:
            logs += run(work, f"ridgesmith generate {kind} {options} --models models --out {out}-{name}")
        batch, [alone], truth = (
            sorted((work / f"{out}-{name}" / "raw").iterdir()) for out in ("batch", "alone", "exact")
        )
        psnr = min(
            cv2.PSNR(peers.read(one), peers.read(other)) for one, other in zip(batch, truth, strict=True)
        )
        yield f"`{name}` against full precision", f"{psnr:.1f} dB", f"{LEAST_PSNR} dB", psnr >= LEAST_PSNR
        is_same = alone.read_bytes() == batch[0].with_name(alone.name).read_bytes()
        yield f"`{name}` alone and in a batch", "the same" if is_same else "different", "the same", is_same
        is_whole = "runs on the CPU" not in logs
        yield f"`{name}`'s nodes that fall back", "none" if is_whole else "some", "none", is_whole


def speed(work: Path, device: str) -> Iterator[Check]:
    """Samples a second in a zip over HTTP."""
    with Server("", device) as server:
        for name, file, request, side in SHIPPED:
            ours, picture = server.rate(request), server.save(request, work / "picture.png")
            if least := LEAST_RATES.get(request):
                yield f"{name}'s rate", f"{ours:,.0f}/s", f"{least:,}/s on an H100", ours >= least
            ratio = ours / peers.fastapi(MODELS / file, side, picture, device)
            yield f"{name} against PyTorch", f"{ratio:.1f}x", "2x", ratio >= 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--size", type=int, default=512, help="the side of the StyleGANs' pictures")
    device, size = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory() as folder:
        work, missed = Path(folder), []
        (work / "models").mkdir()
        run(work, "ridgesmith generate fingerprints --size 512 --count 64 --device cpu --out prints")
        run(work, "ridgesmith generate fingerphotos --count 64 --device cpu --out photos")

        def rows() -> Iterator[tuple[str, ...]]:
            yield "check", "figure", "target", "met"
            for checks in training(work, device, size), serving(work, device), speed(work, device):
                for *cells, is_met in checks:
                    missed.append(not is_met)
                    yield *map(str, cells), "yes" if is_met else "NO"

        print_table(f"On {peers.device_name(device)}.", rows())
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
