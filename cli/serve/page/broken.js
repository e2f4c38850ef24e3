// broken - the list of broken links, with one row for each target.

import { count, counted, element, prose, styled } from "./dom.js";
import { readable, urlLink } from "./urls.js";

function target(row) {
  return element("div", {},
    row.problem === "invalid" ? styled("url", readable(row.url)) : urlLink(row.url),
    row.redirected_to && element("div", { class: "faint" }, "redirects to ", urlLink(row.redirected_to)));
}

function pages(row) {
  const [first, ...others] = row.pages;
  const spot = [row.line && `line ${row.line}`, row.text && `\u201c${row.text}\u201d`].filter(Boolean).join(", ");
  const unnamed = row.count - row.pages.length;
  return element("div", {},
    styled("faint narrow-only", `on ${counted(row.count, "page")}: `), urlLink(first), styled("faint", ` ${spot}`),
    others.length > 0 && element("details", { "data-target": row.url },
      element("summary", { class: "faint" }, `and ${count(row.count - 1)} more`),
      ...others.map(page => element("div", {}, urlLink(page))),
      unnamed > 0 && element("div", { class: "faint" },
        ...prose(`\`ringcrawl links --broken\` names the other ${count(unnamed)}`))));
}

export const broken = {
  list: () => "targets",
  noun: "target",
  command: "ringcrawl links --broken",
  columns: () => [
    ["Problem", "", row => styled("bad", row.problem)],
    ["Target", "wrap half", target],
    ["Pages", "number optional", row => count(row.count)],
    ["Linked from", "wrap half", pages],
  ],
  whenEmpty: () => "", // the remarks say how sure that is
};
