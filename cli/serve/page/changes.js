// changes - the list of what the latest pass found new, changed or gone, with each page's diff.

import { get } from "./api.js";
import { count, element, link, styled } from "./dom.js";
import { urlLink } from "./urls.js";

const LINE_STYLES = { "+": "added", "-": "removed", "@": "faint" };

const wholeDiffs = new Map(); // those that the reader has asked for, by URL
let version; // of the crawl that they are from

const isCut = diff => !diff.endsWith("\n");

// Its header only names the page and the passes.
function drawDiff(diff) {
  const lines = `${diff.trimEnd()}${isCut(diff) ? "\u2026" : ""}`.replace(/^--- .*\n\+\+\+ .*\n/, "").split("\n");
  return element("div", { class: "diff" }, ...lines.map(line => element("div", { class: LINE_STYLES[line[0]] }, line)));
}

function details(row, redraw) {
  const whole = wholeDiffs.get(row.url);
  if (whole) return [whole.diff ? drawDiff(whole.diff) : element("div", { class: "faint" }, whole.error ?? "No text.")];
  const fetchWhole = async () => {
    wholeDiffs.set(row.url, await get("diff", { url: row.url }).catch(error => ({ error: error.message })));
    redraw();
  };
  if (row.diff) return [drawDiff(row.diff), isCut(row.diff) ? link("Show the whole diff", fetchWhole) : null];
  return row.what === "content" && row.change !== "changed" ? [" \u00b7 ", link("Show its text", fetchWhole)] : [];
}

function aside(row) {
  if (row.change === "unknown") return row.status ? ` answered ${row.status}` : " gave no answer";
  if (row.previous_status && row.previous_status !== row.status) return ` ${row.previous_status} \u2192 ${row.status}`;
  return row.what === "markup" ? " in markup, or an embedded file" : "";
}

function whenEmpty({ pass, remarks }, list) {
  if (list === "unknown") return "No page that was there before has given an error or no answer.";
  if (remarks.some(({ label }) => label === "gap")) return "No change was found, but not every page was compared.";
  if (list === "content" && remarks.length) return `No page's content has changed in pass ${pass}.`;
  return `Nothing is new, changed or gone in pass ${pass}.`;
}

export const changes = {
  list: ({ list }) => (["all", "unknown"].includes(list) ? list : "content"),
  choices: result => [
    ["content", `Content ${count(result.content)}`],
    ["all", `With markup ${count(result.new + result.changed + result.gone)}`],
    ["unknown", `Not compared ${count(result.unknown)}`],
  ],
  noun: "URL",
  command: "ringcrawl changes",
  columns: (result, redraw) => {
    const now = [result.pass, result.new, result.changed, result.gone].join();
    if (now !== version) wholeDiffs.clear();
    version = now;
    return [
      ["Change", "steady", row => styled(row.change, row.change)],
      ["URL", "wrap", row => element("div", {}, urlLink(row.url), styled("faint", aside(row)), ...details(row, redraw))],
    ];
  },
  whenEmpty,
  note: result => (result.pass === 1
    ? "In a first pass every page is new. `ringcrawl recrawl` makes another."
    : `Pass ${result.pass}: ${["new", "changed", "gone"].map(kind => `${count(result[kind])} ${kind}`).join(", ")}.`),
};
