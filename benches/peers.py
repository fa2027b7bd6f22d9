"""What users would run in ridgesmith's place. Each function returns a rate, in samples a second.

Networks get random inputs, which cost what real ones do. Encoders get a real picture, since noise would not.
Run as a script, this is the FastAPI server that `fastapi` measures.
"""

import argparse
import ctypes
import io
import sys
import time
import zipfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import cv2
import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]
import uvicorn  # type: ignore[import-not-found, unused-ignore]
from cv2.typing import MatLike
from fastapi import FastAPI, Response  # type: ignore[import-not-found, unused-ignore]
from product import CORES, SECONDS, Process
from torch import nn
from torch_graph import TorchGraph

# glibc's M_TRIM_THRESHOLD and M_MMAP_MAX. Left alone, they cost PyTorch a third of its speed in page faults.
for setting, value in [(-1, 2**31 - 1), (-4, 0)]:
    ctypes.CDLL(None).mallopt(setting, value)


def rate(job: Callable[[], object], samples: int = 1) -> float:
    with torch.inference_mode():
        job()
        start, runs = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < SECONDS / 2 or runs < 3:
            job()
            runs += 1
    return runs * samples / seconds


def read(file: Path) -> MatLike:
    picture = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
    assert picture is not None, file
    return picture


def equalised(photo: MatLike) -> MatLike:
    return cv2.createCLAHE(16, (8, 8)).apply(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY))


def files(picture: MatLike) -> list[bytes]:
    """A picture as PNG, and its CLAHE version if it is a photo."""
    versions = [picture, cv2.bitwise_not(equalised(picture))] if picture.ndim == 3 else [picture]
    return [cv2.imencode(".png", version)[1].tobytes() for version in versions]


def papers_stack(network: nn.Module, shape: tuple[int, ...], file: Path) -> float:
    torch.set_num_threads(CORES)
    picture, network = read(file), network.eval()
    return rate(lambda: [files(picture) for _ in network(torch.randn(shape))], shape[0])


def papers_prints(file: Path) -> float:
    """EADC-GAN's generator at a base width of 64, in batches of 16, without HTTP."""
    network = nn.Sequential(nn.Linear(100, 512 * 64), nn.Unflatten(1, (512, 8, 8)))
    for inputs, outputs in pairwise([512, 256, 128, 64, 1]):
        network.append(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1))
        network.extend([nn.BatchNorm2d(outputs), nn.ReLU()] if outputs > 1 else [nn.Tanh()])
    return papers_stack(network, (16, 100), file)


def papers_photos(file: Path) -> float:
    """Only the convolutions of the published 512x512 StyleGAN2, without HTTP."""
    network = nn.Sequential()
    for inputs, outputs in pairwise(min(512, 2**15 // 2**level) for level in range(2, 10)):
        for layer in nn.ConvTranspose2d(inputs, outputs, 3, 2, 1, 1), nn.Conv2d(outputs, outputs, 3, 1, 1):
            network.extend([layer, nn.LeakyReLU(0.2)])
    return papers_stack(network.append(nn.Conv2d(64, 3, 1)), (1, 512, 4, 4), file)


def onnx(model: Path, side: int) -> float:
    """The model's own file, on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    inputs = {name: tensor.numpy() for name, tensor in TorchGraph(model).inputs(1, side).items()}
    return rate(lambda: session.run(None, inputs))


def opencv(file: Path, pipeline: str) -> float:
    """One of the enhancement pipelines, on one thread."""
    cv2.setNumThreads(1)
    photo = read(file)
    if pipeline == "clahe":
        return rate(lambda: cv2.bitwise_not(equalised(photo)))
    return rate(lambda: cv2.bitwise_not(cv2.fastNlMeansDenoising(equalised(photo), None, 10)))


def device_name(device: str) -> str:
    return "the CPU" if device == "cpu" else str(torch.cuda.get_device_name(device))


def fastapi(model: Path, side: int, file: Path, device: str = "cpu") -> float:
    """A zip over HTTP from the model's graph in PyTorch. A guided model's guides cost it nothing."""
    with Process([sys.executable, __file__, str(model), str(side), str(file), device]) as server:
        return server.rate("samples.zip?")


def serve(model: Path, side: int, file: Path, device: str, port: int) -> None:
    torch.set_num_threads(CORES)
    graph, picture, batch = TorchGraph(model, device), read(file), 16 if side <= 128 or device != "cpu" else 1
    inputs = graph.inputs(batch, side)

    def samples(count: int) -> Response:
        body = io.BytesIO()
        with zipfile.ZipFile(body, "w") as archive, torch.inference_mode():
            for number in range(count):
                if number % batch == 0:
                    drawn = (graph.run(inputs) * 127.5 + 128).clamp(0, 255).byte().permute(0, 2, 3, 1).cpu()
                cv2.resize(
                    drawn[number % batch].contiguous().numpy(), picture.shape[:2], None, 0, 0, cv2.INTER_AREA
                )
                for version, contents in enumerate(files(picture)):
                    archive.writestr(f"{version}/{number}.png", contents)
        return Response(body.getvalue())

    app = FastAPI()
    app.add_api_route("/health/ready", lambda: "ready")
    app.add_api_route("/v1/datasets/samples.zip", samples)
    uvicorn.run(app, port=port, log_level="error")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name, kind in [("model", Path), ("side", int), ("file", Path), ("device", str), ("--port", int)]:
        parser.add_argument(name, type=kind)
    serve(**vars(parser.parse_args()))
