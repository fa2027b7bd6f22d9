"""Shapes the requests that schemathesis sends. No check is changed, and no failure is filtered out.

The spec lets one request ask for 250,000 images, so sizes are cut down. And schemathesis expects a 2xx
for whatever fits the schema, while OpenAPI cannot say which models are loaded, that one option needs
another, or that a body shows a finger. So requests that fit the schema are also made to keep those rules,
as docs/api.md states them. Any other refusal of one is a failure.
"""

import functools
import os

import httpx
import schemathesis

MOST = 2
LAST_SEED = 2**53 - 1
KEYWORDS = {"fingers": "all", "enhance": "none"}
MINUTIAE_FILES = ("iso19794_2", "xyt")
RIDGE_FORMATS = ("wsq", "iso19794_4", "an2")
# The words of the route for one image, for the options that they stand in for.
STAND_INS = {"finger": "fingers", "impression": "impressions", "variant": "enhance"}


@functools.cache
def get(path):
    headers = {"Authorization": f"Bearer {os.environ['RIDGESMITH_API_KEY']}"}
    return httpx.get(os.environ["RIDGESMITH_URL"] + path, headers=headers, timeout=120).raise_for_status()


@schemathesis.hook
def before_call(context, case, kwargs):
    fits_schema = case.meta is not None and case.meta.generation.mode.is_positive
    if case.path == "/v1/enhance":
        if fits_schema:
            case.body = get("/v1/fingerphotos/11?quality=high").content
            case.query = lawful_upload(case.query or {})
        return
    place = "body" if case.path.endswith("s") else "query"
    options = getattr(case, place)
    if "/finger" in case.path and isinstance(options, dict):
        options = small(options, limit=10**6 if place == "body" else 250_000, always=fits_schema)
        setattr(case, place, lawful(options, case.path) if fits_schema else options)


def small(options, limit, always):
    """Cuts counts down. One that is out of range on purpose stays so."""
    sizes = {
        name: str(options.get(name)).strip("[']").removesuffix(".0") for name in ("count", "impressions")
    }
    large = [name for name, size in sizes.items() if size.isdecimal() and int(size) > MOST]
    return options | {name: MOST for name in large if always or int(sizes[name]) <= limit}


def lawful(options, path):
    """The nearest options that keep the rules which the schema cannot state."""
    models = [model for model in get("/v1/models").json()["models"] if model["modality"] in path]
    default = next(model for model in models if model["default"])
    model = models[len(options["model"]) % len(models)] if options.get("model") is not None else default
    options = {
        name: value for name, value in options.items() if STAND_INS.get(name, name) in model["options"]
    }
    for name, value in {"model": model["name"], "model_version": model["version"]}.items():
        if options.get(name) is not None:
            options[name] = value
    if options.get("format") not in [None, *model["formats"]]:
        del options["format"]
    if options.get("seed") is not None and int(options.get("count") or 1) > 1:
        options["seed"] = min(int(options["seed"]), LAST_SEED - MOST + 1)
    for name, keyword in KEYWORDS.items():
        if words := listed(options.get(name)):
            words = [keyword] if words[0] == keyword else [word for word in words if word != keyword][:MOST]
            options[name] = ",".join(words) if isinstance(options[name], str) else words
    if "{seed}" in path:
        return lawful_variant(options, model)
    by_default = ["clahe"] if model["modality"] == "fingerphoto" else []
    pipelines = by_default if options.get("enhance") is None else listed(options["enhance"])
    return without_idle_settings(options, pipelines)


def lawful_variant(options, model):
    if options.get("variant") in MINUTIAE_FILES and model["kind"] == "latent":
        del options["variant"]
    if options.get("variant") in MINUTIAE_FILES:
        options.pop("format", None)
    if options.get("variant") == "mask" and options.get("format") in RIDGE_FORMATS:
        del options["format"]
    return options


def lawful_upload(options):
    needs = {"rescale": "true"} if options.get("format") == "iso19794_4" else {}
    return without_idle_settings(options | needs, [options.get("pipeline", "clahe")])


def without_idle_settings(options, pipelines):
    """Drops the settings that none of the pipelines would use."""
    idle = set() if any("clahe" in pipeline for pipeline in pipelines) else {"clahe_clip", "clahe_tiles"}
    if pipelines in ([], ["none"]):
        idle |= {"mirror", "raw"}
    return {name: value for name, value in options.items() if name not in idle}


def listed(value):
    return [word for word in value.split(",") if word] if isinstance(value, str) else value or []
