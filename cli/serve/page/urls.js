// urls - show a URL so that it can be read at any width, and lead to what is known of it.

import { byId, element } from "./dom.js";
import { go } from "./place.js";

const LONGEST = 300;

// Only letters and digits are decoded, so that nothing invisible can make one URL look like another.
function decoded(escapes) {
  try {
    const text = decodeURIComponent(escapes);
    return /^[\p{L}\p{N}\p{M}]+$/u.test(text) && !/\p{DI}/u.test(text) ? text : escapes;
  } catch {
    return escapes;
  }
}

export function readable(url) {
  const text = url.replace(/(%[89a-f][0-9a-f])+/gi, decoded);
  return text.length > LONGEST ? `${text.slice(0, LONGEST / 2)}\u2026${text.slice(-LONGEST / 2)}` : text;
}

// `search` has any of text, reason and status.
export function showUrls(search) {
  go({ tab: "urls", ...search });
  byId("tabs").scrollIntoView({ block: "nearest" });
}

export const urlLink = (url, text = url) =>
  element("button", { class: "link url", title: url, onclick: () => showUrls({ text }) }, readable(url));
