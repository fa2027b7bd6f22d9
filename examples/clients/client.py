import base64
import os
from pathlib import Path

import ridgesmith_client as client  # type: ignore[import-not-found, unused-ignore]

host = os.environ.get("RIDGESMITH_URL", "http://127.0.0.1:8080")
configuration = client.Configuration(host=host, access_token=os.environ.get("RIDGESMITH_API_KEY"))
prints = client.FingerprintsApi(client.ApiClient(configuration))

batch = prints.create_fingerprints(client.Options(seed=7, count=2, size=512))
for sample in batch.samples:
    Path(f"{sample.seed}.png").write_bytes(base64.b64decode(sample.images["raw"]))

Path("probe.png").write_bytes(prints.get_fingerprint(7, impression=1, size=512))
Path("people.zip").write_bytes(prints.download_fingerprints(seed=7, count=3, size=512))

try:
    prints.get_fingerprint(7, model_version="another")
except client.ApiException as error:
    print(error.status, error.data.var_field)  # 409 model_version
