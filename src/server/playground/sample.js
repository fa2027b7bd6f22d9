// One sample: its card in the grid, and its close-up.

import { address } from "./api.js";
import { showCurl } from "./curl.js";
import { describe, element, find, spoken } from "./dom.js";
import { overlay } from "./overlay.js";

/** The units of the capture conditions that have one. */
const UNITS = { rotation: "°", roll: "°", shift: " mm", blur: " px" };

const closeup = find("#closeup");

/** The images that those options give each sample. */
export const variants = ({ enhance }) => ["raw", ...enhance].filter((word) => word !== "none");

/** What holds a card's place while its sample is made. */
export const placeholder = () => element("div", { className: "placeholder" });

/** The raw image beside the enhanced one, as a button that opens the close-up. */
export function sampleCard(sample, choice) {
  const frame = element("span", { className: "pictures" }, ...pictures(sample, choice.options));
  const number = choice.model.kind === "guided" ? `Impression ${sample.impression}` : "";
  const names = variants(choice.options).map(spoken).join(" | ");
  const caption = element("small", {}, element("span", {}, number), " ", element("span", {}, names));
  const onclick = () => openCloseup(sample, choice);
  return element("button", { type: "button", className: "sample", onclick }, frame, caption);
}

function title({ seed, finger, impression }) {
  return [`Seed ${seed}`, finger && spoken(finger), `impression ${impression}`].filter(Boolean).join(", ");
}

function pictures(sample, options) {
  const picture = (variant) => {
    const { width, height, images, truth } = sample;
    const src = `data:image/png;base64,${images[variant]}`;
    const image = element("img", { src, width, height, alt: `${title(sample)}, ${spoken(variant)}` });
    // Truth is in the raw image's frame, whatever `mirror` says.
    const marks = truth ? [overlay(sample, variant !== "raw" && options.mirror)] : [];
    return element("span", { className: "picture" }, image, ...marks);
  };
  return variants(options).map(picture);
}

function openCloseup(sample, { model, options }) {
  const { width, height, ppi, conditions, finger, impression } = sample;
  find("h2", closeup).textContent = title(sample);
  find(".pictures", closeup).replaceChildren(...pictures(sample, options));
  describe(find("dl", closeup), [
    ["size", `${width} × ${height}`],
    ["resolution", ppi && `${ppi} ppi`],
    ["pattern", sample.pattern && spoken(sample.pattern)],
    ["skin tone", sample.skin_tone?.toString()],
    ["minutiae", sample.truth?.minutiae.length.toString()],
    ...Object.entries(conditions).map(([name, value]) => [name, value.toFixed(2) + (UNITS[name] ?? "")]),
  ]);
  // The route for one image has its own words for these.
  const { seed, count, fingers, impressions, enhance, mirror, truth, ...shared } = options;
  const query = { ...shared, ...(finger && { finger }), impression };
  showCurl(find(".command", closeup), address(`v1/${model.modality}s/${sample.seed}`, query));
  closeup.showModal();
}
