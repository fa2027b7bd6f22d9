"""Clients from openapi-generator get the very bytes that plain HTTP gets."""

import importlib
import io
import json
import shutil
import sys
import zipfile
from base64 import b64decode
from pathlib import Path

import httpx
import pytest

from .conftest import KEY

EXAMPLES = Path("examples/clients").resolve()


@pytest.fixture(scope="module")
def get(server):
    headers = {"Authorization": f"Bearer {KEY}"}
    with httpx.Client(base_url=server, headers=headers, timeout=120, trust_env=False) as http:
        yield lambda path: http.get(path).raise_for_status().content


@pytest.fixture(scope="module")
def package(generate, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    generate("python", folder, "--package-name", "ridgesmith_client")
    return str(folder)


@pytest.fixture
def client(package, monkeypatch):
    monkeypatch.syspath_prepend(package)
    return importlib.import_module("ridgesmith_client")


@pytest.fixture
def connection(client, server):
    return client.ApiClient(client.Configuration(host=server, access_token=KEY))


def check_example(folder, printed, get):
    """Both languages' examples ask for a batch, an image, a zip and an error."""
    assert printed == "409 model_version\n"
    for name, path in {
        "7.png": "/v1/fingerprints/7?size=512",
        "8.png": "/v1/fingerprints/8?size=512",
        "probe.png": "/v1/fingerprints/7?size=512&impression=1",
        "people.zip": "/v1/datasets/fingerprints.zip?size=512&seed=7&count=3",
    }.items():
        assert (folder / name).read_bytes() == get(path), name


def test_the_python_example(package, run, get, tmp_path):
    printed = run(sys.executable, EXAMPLES / "client.py", cwd=tmp_path, PYTHONPATH=package)
    check_example(tmp_path, printed, get)


def test_the_typescript_example_compiles_strictly_and_runs(generate, run, get, tmp_path):
    generate("typescript-fetch", tmp_path / "ridgesmith-client")
    shutil.copytree(Path(__file__).parent / "typescript", tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "client.ts", tmp_path)
    run("npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts", cwd=tmp_path)
    run("node_modules/.bin/tsc", cwd=tmp_path)
    check_example(tmp_path, run("node", "client.js", cwd=tmp_path), get)


def test_photos_come_with_typed_truth(client, connection, get):
    options = client.Options(seed=2**53 - 1, fingers=["left_ring"], pattern=client.Pattern.WHORL, truth=True)
    [sample] = client.FingerphotosApi(connection).create_fingerphotos(options).samples
    assert (sample.seed, sample.finger, sample.ppi) == (2**53 - 1, client.Finger.LEFT_RING, 500)
    assert {minutia.kind for minutia in sample.truth.minutiae} == set(client.MinutiaKind)
    query = "finger=left_ring&pattern=whorl&variant=clahe"
    assert b64decode(sample.images["clahe"]) == get(f"/v1/fingerphotos/{sample.seed}?{query}")


def test_every_model_parses_and_gives_each_of_its_formats(client, connection, get):
    models = client.ServiceApi(connection).list_models().models
    assert [model.name for model in models] == [
        card["name"] for card in json.loads(get("/v1/models"))["models"]
    ]
    for model in models:
        kind = model.modality.value
        api = getattr(client, f"{kind.title()}sApi")(connection)
        assert len(getattr(api, f"create_{kind}s")(client.Options(model=model.name)).samples) == 1
        for file_format in model.formats:
            image = getattr(api, f"get_{kind}")(7, model=model.name, format=file_format)
            assert image == get(f"/v1/{kind}s/7?model={model.name}&format={file_format.value}")


def test_lists_reach_a_query(client, connection):
    fingers, pipelines = ["left_thumb", "right_ring"], ["grayscale", "clahe"]
    file = client.FingerphotosApi(connection).download_fingerphotos(
        seed=1, fingers=fingers, enhance=pipelines
    )
    request = json.loads(zipfile.ZipFile(io.BytesIO(file)).read("request.json"))
    assert (request["fingers"], request["enhance"]) == (fingers, pipelines)


def test_a_photo_can_be_uploaded(client, connection, get):
    enhanced = client.EnhanceApi(connection).enhance_photo(get("/v1/fingerphotos/11?quality=high"))
    assert enhanced.startswith(b"\x89PNG")


def test_errors_are_typed_problems(client, connection, server):
    with pytest.raises(client.ApiException) as refused:
        client.FingerphotosApi(connection).create_fingerphotos(client.Options(size=512))
    assert (refused.value.data.status, refused.value.data.var_field) == (422, "size")
    with pytest.raises(client.ApiException) as locked_out:
        client.ServiceApi(client.ApiClient(client.Configuration(host=server))).list_models()
    assert isinstance(locked_out.value.data, client.Problem) and locked_out.value.status == 401
