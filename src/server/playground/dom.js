// Building elements. Strings only ever become text nodes, so nothing from the server can be markup.

/** The first element that matches. */
export const find = (selector, root = document) => root.querySelector(selector);

/** A new element with those properties and children. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Fills a description list from pairs of a term and its text, or its texts. */
export function describe(list, pairs) {
  const entry = ([term, texts]) =>
    element("div", {}, element("dt", {}, term), ...[texts].flat().map((text) => element("dd", {}, text)));
  list.replaceChildren(...pairs.filter(([, texts]) => texts?.length).map(entry));
}

/** An API word as people write it: `left_loop` is "left loop". */
export const spoken = (word) => word.replaceAll("_", " ");

/** A number with its noun: "1 person", "1,000 people". */
export const counted = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
