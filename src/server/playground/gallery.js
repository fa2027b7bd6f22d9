// The grid: a row for each person's finger, and a column for each impression.
//
// It previews a dataset of any size a page at a time. Each row is one small batch, so rows appear as they
// are made, and a change of options wastes at most one row's work.

import { json } from "./api.js";
import { counted, element, find, spoken } from "./dom.js";
import { placeholder, sampleCard, variants } from "./sample.js";

/** The impressions that a row shows. The zip holds them all. */
const MAX_COLUMNS = 6;
/** About how many samples a page has. */
const PAGE_SAMPLES = 24;

const grid = find("#gallery");
const moreButton = find("#show-more");

/** The preview of one choice of model and options. */
export class Gallery {
  #choice;
  #fingers;
  #columns;
  #rows;
  #shown = 0;
  #cancel = new AbortController();

  constructor(choice) {
    const { fingers = [undefined], impressions = 1, count } = choice.options;
    this.#choice = choice;
    this.#fingers = fingers;
    this.#columns = Math.min(impressions, MAX_COLUMNS);
    this.#rows = count * fingers.length;
    grid.replaceChildren();
    grid.style.setProperty("--columns", this.#columns);
    grid.style.setProperty("--variants", variants(choice.options).length);
  }

  /** Drops the request that is under way. */
  close() {
    this.#cancel.abort();
  }

  /** Adds the next page, and tells whether the gallery is still open. A later call resumes after a failure. */
  async addPage() {
    const length = Math.min(this.#rows - this.#shown, Math.ceil(PAGE_SAMPLES / this.#columns));
    const rows = Array.from({ length }, (_, offset) => this.#emptyRow(this.#shown + offset));
    grid.append(...rows);
    grid.ariaBusy = moreButton.ariaDisabled = "true";
    const { signal } = this.#cancel;
    try {
      for (const row of rows) await this.#fillNext(row, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.#settle();
    }
    return !signal.aborted;
  }

  /** What the dataset holds, and how much of it is shown. */
  get summary() {
    const { count, impressions = 1 } = this.#choice.options;
    const [all, shown] = [this.#rows * impressions, this.#shown * this.#columns];
    const people = counted(count, "person", "people");
    const factors = [people, counted(this.#fingers.length, "finger"), counted(impressions, "impression")];
    const made = this.#choice.model.kind === "guided" ? `: ${factors.join(" × ")}` : "";
    return `${counted(all, "sample")}${made}${shown < all ? `. Showing ${shown}` : ""}.`;
  }

  #subject(index) {
    const seed = this.#choice.options.seed + Math.floor(index / this.#fingers.length);
    return { seed, finger: this.#fingers[index % this.#fingers.length] };
  }

  #emptyRow(index) {
    const { seed, finger } = this.#subject(index);
    // A latent model's fingers of one seed are unrelated.
    const title = `${this.#choice.model.kind === "guided" ? "Person" : "Seed"} ${seed}`;
    const heading = element("h2", {}, title, " ", element("span", {}, spoken(finger ?? "")));
    const cells = element("div", { className: "cells" });
    cells.append(...Array.from({ length: this.#columns }, placeholder));
    return element("section", { className: "row waiting" }, heading, cells);
  }

  async #fillNext(row, signal) {
    const { model, options } = this.#choice;
    const { seed, finger } = this.#subject(this.#shown);
    const one = { seed, count: 1, fingers: finger && [finger], impressions: this.#columns, format: "png" };
    const { samples } = await json(`v1/${model.modality}s`, { body: { ...options, ...one }, signal });
    const [{ pattern, skin_tone: tone }] = samples;
    const traits = [finger, pattern, tone && `tone ${tone}`].filter(Boolean);
    find("span", row).textContent = traits.map(spoken).join(" · ");
    find(".cells", row).replaceChildren(...samples.map((sample) => sampleCard(sample, this.#choice)));
    row.classList.remove("waiting");
    this.#shown++;
  }

  #settle() {
    const unfilled = grid.querySelectorAll(".waiting");
    unfilled.forEach((row) => row.remove());
    grid.ariaBusy = moreButton.ariaDisabled = "false";
    moreButton.hidden = this.#shown === this.#rows || unfilled.length > 0;
  }
}
