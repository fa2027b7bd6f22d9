"""Our files, as other people's software reads them. `.ci/checks/formats` runs this."""

import io
import json
import subprocess
import zipfile
from pathlib import Path

import datasets
import nistitl
import numpy as np
import pandas
import pytest
import wsq  # noqa: F401 (it teaches Pillow the format)
from afis.algorithms import templates, xyt
from iso19794.FIR import FIRImageFile
from PIL import Image

HERE = Path(__file__).parent
PRINTS = "fingerprints --seed 7 --size 512 --fingers right_thumb,left_ring"
PHOTOS = "fingerphotos --seed 7 --fingers right_thumb,left_ring"
# The job, its grey variant, and its impression type as ANSI/NIST and as the ISO reader name it.
GREY = [
    (PRINTS, "raw", "0", "LIVESCAN_PLAIN"),
    (f"{PHOTOS} --raw false", "clahe", "24", "LIVESCAN_OPTICAL_CONTACTLESS_PLAIN"),
]


def run(*command, **settings):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


@pytest.fixture(scope="session")
def generate(tmp_path_factory):
    made = {}

    def dataset(job, name="data"):
        if (job, name) not in made:
            made[job, name] = tmp_path_factory.mktemp("job") / name
            run("ridgesmith", "generate", *job.split(), "--out", made[job, name])
        return made[job, name]

    return dataset


def pixels(file):
    return np.asarray(Image.open(io.BytesIO(file) if isinstance(file, bytes) else file)).astype(int)


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean((first - second) ** 2))


@pytest.mark.parametrize("job", [PRINTS, PHOTOS])
@pytest.mark.parametrize("format, extension", [("png", "png"), ("jpeg", "jpg"), ("jp2", "jp2")])
def test_pillow_reads_pixels_resolution_and_comment(generate, job, format, extension):
    file = generate(f"{job} --format {format}") / f"raw/7_09_0.{extension}"
    info = Image.open(file).info
    assert info["dpi"] == pytest.approx((500, 500), abs=0.01)
    assert "Synthetic finger" in str(info.get("comment") or info["Comment"])
    exact = pixels(generate(f"{job} --format png") / "raw/7_09_0.png")
    assert psnr(pixels(file), exact) > 35 if format == "jpeg" else (pixels(file) == exact).all()


@pytest.mark.parametrize("job, ppi", [(PRINTS, 500), (PRINTS.replace("512", "128"), 200)])
def test_nbis_reads_wsq(generate, job, ppi):
    file = generate(f"{job} --format wsq") / "raw/7_09_0.wsq"
    assert Image.open(file).format == "WSQ" and f"\nPPI {ppi}\n".encode() in file.read_bytes()
    assert psnr(pixels(file), pixels(generate(f"{job} --format png") / "raw/7_09_0.png")) > 24


class FingerImage(FIRImageFile):
    """The reader was written for a Pillow in which `mode` could be set."""

    mode = None


@pytest.mark.parametrize("job, variant, _, impression", GREY)
def test_an_iso_reader_reads_finger_images(generate, job, variant, _, impression):
    file = generate(f"{job} --format iso19794_4") / variant / "7_09_0.fir"
    record = FingerImage(file)
    header = record.header
    assert (record.n_frames, record.size, record.mode) == (1, (512, 512), "L")
    assert (header["position"], header["impression_type"]) == ("LEFT_RING_FINGER", impression)
    assert (header["scale_units"], header["image_compression_algo"]) == ("PPI", "JPEG2000_LOSSLESS")
    assert [rate for name, rate in header.items() if name.endswith("sampling_rate")] == [500] * 4
    assert header["capture_datetime"].isoformat() == "2000-01-01T00:00:00"

    data, start = file.read_bytes(), record.tile[0][2]
    lengths = [int.from_bytes(data[place : place + 4], "big") for place in (8, 16, start - 4)]
    assert lengths[:2] == [len(data), len(data) - 16]
    exact = pixels(generate(f"{job} --format png") / variant / "7_09_0.png")
    assert (pixels(data[start : start + lengths[2]]) == exact).all()


@pytest.mark.parametrize("job, variant, impression, _", GREY)
def test_nistitl_reads_transactions(generate, job, variant, impression, _):
    data = (generate(f"{job} --format an2") / variant / "7_0.an2").read_bytes()
    message = nistitl.Message()
    message.parse(data)
    assert [record.type for record in message] == [1, 2, 14, 14]
    assert (message[0].VER, message[0].DAT, message.TOT) == ("0500", "20000101", "TEST")
    for record, code in zip(message.iter(14), [1, 9], strict=True):
        fields = [getattr(record, f"_{number}") for number in (3, 6, 7, 8, 9, 10, 11, 12, 13)]
        assert fields == [impression, "512", "512", "1", "500", "500", "WSQ20", "8", str(code)]
        assert record._20.startswith("Synthetic finger") and "seed=7" in record._200
        exact = pixels(generate(f"{job} --format png") / variant / f"7_{code:02}_0.png")
        assert psnr(pixels(record.DATA), exact) > 24


@pytest.mark.parametrize("job", [PRINTS, PHOTOS])
def test_afis_reads_the_true_minutiae(generate, job):
    stem = generate(f"{job} --truth") / "truth/7_09_0"
    true = pandas.DataFrame(json.loads(stem.with_suffix(".json").read_text())["minutiae"])
    header, iso = templates.decode_iso19794_2(stem.with_suffix(".fmr").read_bytes())
    assert (header.width, header.height, header.resolution_x, header.finger_position) == (512, 512, 197, 9)
    assert len(true) > 10 and list(iso[:, 3]) == list(true.kind == "bifurcation")
    nbis = xyt.xyt_to_array(xyt.read_xyt(stem.with_suffix(".xyt")), height=512, flip_y=True)
    for read, turn in [(iso, 0), (nbis, 180)]:
        assert np.abs(read[:, :2] - true[["x", "y"]].to_numpy()).max() <= 0.5
        assert np.abs((np.degrees(read[:, 2]) + turn - true.angle + 180) % 360 - 180).max() < 0.71


def imagefolder(tmp_path, **source):
    return datasets.load_dataset("imagefolder", split="train", cache_dir=tmp_path / "cache", **source)


@pytest.mark.parametrize("job", [f"{PHOTOS} --truth", f"{PRINTS} --format jp2"])
def test_pandas_and_imagefolder_read_a_folder_and_a_zip(generate, job, tmp_path):
    folder = generate(job)
    run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=folder)
    table = pandas.read_csv(folder / "metadata.csv")
    assert table.blur.dtype == float and table.seed.dtype == int and not table.isna().any(axis=None)
    for source in [{"data_dir": str(folder)}, {"data_files": str(generate(job, "data.zip"))}]:
        loaded = imagefolder(tmp_path, **source)
        assert len(loaded) == len(table)
        for sample, row in zip(loaded, table.itertuples(), strict=True):
            assert (sample["variant"], sample["finger"], sample["blur"]) == (
                row.variant,
                row.finger,
                row.blur,
            )
            assert (np.asarray(sample["image"]) == pixels(folder / row.file_name)).all()


def test_shards_load_as_one_dataset_and_pairs_join_their_metadata(tmp_path):
    for shard in range(2):
        job = f"fingerprints --seed 1 --count 4 --impressions 2 --shard {shard}/2"
        run("ridgesmith", "generate", *job.split(), "--out", tmp_path / f"data/shard-{shard}")
    assert sorted(imagefolder(tmp_path, data_dir=str(tmp_path / "data"))["seed"]) == [1, 1, 2, 2, 3, 3, 4, 4]
    pairs = pandas.read_csv(tmp_path / "data/shard-1/pairs.csv")
    seeds = pandas.read_csv(tmp_path / "data/shard-1/metadata.csv", index_col="file_name").seed
    assert len(pairs) == 4 and (pairs.mated == (pairs.reference.map(seeds) == pairs.probe.map(seeds))).all()


def test_a_zip_past_4_gib_and_65535_entries_opens_everywhere(tmp_path):
    path = tmp_path / "large.zip"
    with subprocess.Popen(
        HERE / "../../target/release/examples/filler_zip", stdout=subprocess.PIPE
    ) as filler:
        subprocess.run(["dd", f"of={path}", "bs=65536", "conv=sparse"], stdin=filler.stdout, check=True)
    assert filler.returncode == 0 and path.stat().st_size > 2**32
    assert run("unzip", "-tq", path).startswith("No errors")
    assert run("java", HERE / "CountEntries.java", path) == "66000 66000 last\n"
    with zipfile.ZipFile(path) as archive:
        assert (len(archive.namelist()), archive.testzip()) == (66_000, None)
        assert archive.getinfo("metadata.csv").header_offset > 2**32
