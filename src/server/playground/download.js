// Saving a zip, which may be many gigabytes, without holding it in the page where that can be avoided.

import { Problem, brokenOff, call, credentials } from "./api.js";
import { element } from "./dom.js";

/** The most that is held in memory, where the browser offers no other way. */
const MAX_HELD_BYTES = 2 ** 30;
/** Long enough for a browser to have taken over a blob that it is told to save. */
const HANDOVER_MS = 60_000;

/** Saves a zip, and returns a sentence on the outcome. `onProgress` gets the bytes so far. */
export function download(url, name, { signal, onProgress }) {
  // A link cannot carry the key, so with one the bytes have to pass through the page.
  if (!credentials.key) return leaveToBrowser(url, name, signal);
  const fetchZip = async () => (await call(url, { signal })).body.pipeThrough(counter(onProgress));
  return window.showSaveFilePicker ? streamToFile(fetchZip, name) : holdAndSave(fetchZip, name);
}

async function leaveToBrowser(url, name, signal) {
  // A link would report a refusal as a bare failed download, so the server is asked first.
  await (await call(url, { signal })).body.cancel();
  element("a", { href: url, download: name }).click();
  return `Your browser is downloading ${name}.`;
}

async function streamToFile(fetchZip, name) {
  const file = await showSaveFilePicker({ suggestedName: name });
  const zip = await fetchZip();
  // The browser puts the bytes under the file's name only once all have come.
  await zip.pipeTo(await file.createWritable()).catch(explain);
  return `Saved ${file.name}.`;
}

async function holdAndSave(fetchZip, name) {
  const limit = counter((bytes) => {
    if (bytes <= MAX_HELD_BYTES) return;
    throw new Problem(0, "With an API key, this browser can save at most 1 GiB. Use the curl line.");
  });
  const chunks = [];
  const hold = new WritableStream({ write: (chunk) => chunks.push(chunk) });
  await (await fetchZip()).pipeThrough(limit).pipeTo(hold).catch(explain);
  const href = URL.createObjectURL(new Blob(chunks, { type: "application/zip" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), HANDOVER_MS);
  return `Saved ${name}.`;
}

/** A stream that passes bytes on, and reports their running total. */
function counter(report) {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, stream) {
      report((bytes += chunk.length));
      stream.enqueue(chunk);
    },
  });
}

/** `fetch` reports a broken connection as a bare `TypeError`. Others, such as a full disk, say why. */
function explain(error) {
  if (error instanceof TypeError) brokenOff();
  throw error;
}
