// The curl lines that the page offers, and copying them.

import { credentials } from "./api.js";
import { element, find } from "./dom.js";

/** How long a button says that it has copied. */
const CONFIRMATION_MS = 1500;

/** Text as one word for a POSIX shell, whatever it holds. */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Shows the line that saves a URL under the server's name for it. A key is named, never spelt out. */
export function showCurl(command, url) {
  const authorization = credentials.key ? ['-H "Authorization: Bearer $RIDGESMITH_API_KEY"'] : [];
  const line = ["curl -fOJ", ...authorization, quoted(url)].join(" ");
  // It wraps between options, at marks that are not copied.
  const pieces = line.split(/(?=[?&])/).flatMap((piece) => [piece, element("wbr")]);
  find("code", command).replaceChildren(...pieces);
}

/** Makes a command's button copy its line. */
export function enableCopying(command) {
  const button = find(".copy", command);
  const label = button.textContent;
  button.addEventListener("click", () => {
    // `navigator.clipboard` is missing over plain HTTP, which is how another machine often sees this page.
    getSelection().selectAllChildren(find("code", command));
    if (!document.execCommand("copy")) return;
    getSelection().removeAllRanges();
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), CONFIRMATION_MS);
  });
}
