import { writeFile } from "node:fs/promises";
import { Configuration, FingerprintsApi, ProblemFromJSON, ResponseError } from "./ridgesmith-client";

const basePath = process.env.RIDGESMITH_URL ?? "http://127.0.0.1:8080";
const prints = new FingerprintsApi(new Configuration({ basePath, accessToken: process.env.RIDGESMITH_API_KEY }));
const save = async (name: string, file: Blob) => writeFile(name, Buffer.from(await file.arrayBuffer()));

async function main() {
  const batch = await prints.createFingerprints({ options: { seed: 7, count: 2, size: 512 } });
  for (const sample of batch.samples) await writeFile(`${sample.seed}.png`, sample.images.raw, "base64");

  await save("probe.png", await prints.getFingerprint({ seed: 7, impression: 1, size: 512 }));
  await save("people.zip", await prints.downloadFingerprints({ seed: 7, count: 3, size: 512 }));

  try {
    await prints.getFingerprint({ seed: 7, modelVersion: "another" });
  } catch (error) {
    if (!(error instanceof ResponseError)) throw error;
    const problem = ProblemFromJSON(await error.response.json());
    console.log(problem.status, problem.field); // 409 model_version
  }
}

main();
