// The options form: fitting it to a model, and reading it.

import { describe, element, find, spoken } from "./dom.js";

export const form = find("#options");

/** Formats whose API word is not what people call them. */
const FORMAT_NAMES = { jp2: "JPEG 2000", iso19794_4: "ISO/IEC 19794-4", an2: "ANSI/NIST-ITL" };
/** Shuffled seeds are short enough to read out. */
const SHUFFLED_SEEDS = 1_000_000;

const fields = form.elements;
const fingers = [...fields.fingers];
let models = [];

/** Offers the models of `/v1/models`, starting with the default for photos. */
export function offerModels(loaded) {
  models = loaded;
  const group = (label, modality) => {
    const choices = models.filter((model) => model.modality === modality);
    return element("optgroup", { label }, ...choices.map(({ name }) => new Option(name, name)));
  };
  fields.model.replaceChildren(group("Photos", "fingerphoto"), group("Prints", "fingerprint"));
  fields.model.value = models.find((model) => model.default && model.modality === "fingerphoto").name;
  form.hidden = false;
  fitToModel();
  showChoices();
}

/** The chosen model and options, or null if the browser finds a value out of range. */
export function readForm() {
  if (!form.checkValidity()) return null;
  const data = new FormData(form);
  const options = {};
  for (const [name, text] of data) {
    if (text === "") continue;
    if (name === "fingers" || name === "enhance") options[name] = data.getAll(name);
    else if (name === "mirror" || name === "truth") options[name] = true;
    else options[name] = ["model", "pattern", "quality", "format"].includes(name) ? text : Number(text);
  }
  return { model: chosenModel(), options };
}

/** The label and the browser's complaint for the first value that is out of range. */
export function complaint() {
  const field = find("input:invalid", form);
  return `${field.labels[0].textContent.trim()}: ${field.validationMessage}`;
}

const chosenModel = () => models.find((model) => model.name === fields.model.value);

/** A disabled control is left out of `FormData`, so what is not shown is never sent. */
function fitToModel() {
  const model = chosenModel();
  for (const group of form.querySelectorAll("[data-option]")) {
    group.hidden = group.disabled = !model.options.includes(group.dataset.option);
  }
  for (const finger of fingers) {
    finger.disabled = model.kind === "latent" && !model.classes.includes(finger.value);
    finger.checked &&= !finger.disabled;
  }
  const known = fingers.filter((finger) => !finger.disabled);
  if (known.length && !known.some((finger) => finger.checked)) {
    (known.find((finger) => finger.defaultChecked) ?? known[0]).checked = true;
  }
  const format = fields.format.value;
  const choice = (word) => new Option(FORMAT_NAMES[word] ?? word.toUpperCase(), word, false, word === format);
  fields.format.replaceChildren(...model.formats.map(choice));
  describe(find("#card dl"), [
    ["Draws", model.description],
    ["Trained on", model.data],
    ["Limits", model.limits],
    ["Licence", model.licence],
    ["Version", model.version],
  ]);
}

/** Spells out the choices of the controls that have no text, and follows one option's effect on another. */
function showChoices() {
  const chosen = fingers.filter((finger) => finger.checked).map((finger) => spoken(finger.value));
  find("#fingers-chosen").textContent = chosen.length > 2 ? `${chosen.length} of 10` : chosen.join(", ");
  const tone = fields.skin_tone.value;
  find("#tone-chosen").textContent = tone ? `Monk ${tone}` : "each person's own";
  find("#truncation-chosen").textContent = fields.truncation.value;
  fields.mirror.disabled = fields.enhance.value === "none";
}

form.addEventListener("input", ({ target }) => {
  if (target === fields.model) fitToModel();
  // A request names at least one finger.
  if (target.name === "fingers" && !fingers.some((finger) => finger.checked)) target.checked = true;
  showChoices();
});

find("#shuffle").addEventListener("click", () => {
  fields.seed.value = Math.floor(Math.random() * SHUFFLED_SEEDS);
  form.dispatchEvent(new Event("input"));
});

for (const control of [...fingers, ...fields.skin_tone]) control.title = control.getAttribute("aria-label");

// On a phone the options stand above the pictures, and would push them off the screen.
const narrow = matchMedia("(width < 52rem)");
narrow.onchange = () => (find("#more").open = !narrow.matches);
narrow.onchange();
