// The page's flow: load the models, asking for a key if need be, and follow every change of the form.

import { address, credentials, json, server } from "./api.js";
import { enableCopying, showCurl } from "./curl.js";
import { find } from "./dom.js";
import { download } from "./download.js";
import { complaint, form, offerModels, readForm } from "./form.js";
import { Gallery } from "./gallery.js";

/** Typing pauses this long before the server is asked. */
const SETTLE_MS = 200;

const [dataset, problem, unlock] = [find("#dataset"), find("#problem"), find("#unlock")];
const downloadButton = find("#download");

let gallery;
/** Cancels the download that is under way, if one is. */
let downloading;
/** The step that failed last, which the user can try again. */
let failedStep;

const say = (text) => (find("#status").textContent = text);

function warn(text, step) {
  failedStep = step;
  problem.hidden = false;
  find("p", problem).textContent = text;
  find("button", problem).hidden = !step;
  say("");
}

/** Runs a step that calls the server, and shows its failure. */
async function attempt(step) {
  problem.hidden = true;
  try {
    await step();
  } catch (error) {
    if (error.status === 401) askForKey(step);
    // The same options would only be refused again.
    else warn(error.message, error.status === 422 ? undefined : step);
  }
}

function askForKey(step) {
  if (credentials.key) warn("The server does not accept that key.");
  else say("");
  failedStep = step;
  unlock.hidden = false;
  find("#key").select();
}

async function loadModels() {
  offerModels((await json("v1/models")).models);
  await refresh();
}

const zipAddress = ({ model, options }) => address(`v1/datasets/${model.modality}s.zip`, options);

async function refresh() {
  const choice = readForm();
  if (!choice) return warn(complaint());
  dataset.hidden = false;
  showCurl(dataset, zipAddress(choice));
  find("#legend").hidden = !choice.options.truth;
  gallery?.close();
  gallery = new Gallery(choice);
  await attempt(addPage);
}

async function addPage() {
  say("Generating…");
  if (await gallery.addPage()) say(gallery.summary);
}

async function saveZip() {
  const choice = readForm();
  if (!choice) return warn(complaint());
  const label = downloadButton.textContent;
  downloadButton.textContent = "Cancel";
  const { signal } = (downloading = new AbortController());
  // On the button, because a screen reader would announce each change of the status line.
  const onProgress = (bytes) => (downloadButton.textContent = `Cancel (${Math.round(bytes / 1e6)} MB)`);
  try {
    const name = `${choice.model.modality}s-${choice.options.seed}.zip`;
    say(await download(zipAddress(choice), name, { signal, onProgress }));
  } catch (error) {
    if (!signal.aborted && error.name !== "AbortError") throw error;
    say("The download was cancelled.");
  } finally {
    downloading = undefined;
    downloadButton.textContent = label;
  }
}

let settling;
form.addEventListener("input", () => {
  // At once, so that a copy straight after a change gets the new line.
  const choice = readForm();
  if (choice) showCurl(dataset, zipAddress(choice));
  clearTimeout(settling);
  settling = setTimeout(refresh, SETTLE_MS);
});

unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  credentials.key = find("#key").value.trim();
  unlock.hidden = true;
  attempt(failedStep);
});

find("#show-more").addEventListener("click", ({ target }) => {
  if (target.ariaDisabled !== "true") attempt(addPage);
});
downloadButton.addEventListener("click", () => (downloading ? downloading.abort() : attempt(saveZip)));
find("button", problem).addEventListener("click", () => attempt(failedStep));
server.addEventListener("busy", ({ detail }) => say(`The server is busy. Trying again in ${detail} s…`));
document.querySelectorAll(".command").forEach(enableCopying);

attempt(loadModels);
