// search - the URLs that contain a text or have a reason, and what `why` says of one.

import { get } from "./api.js";
import { byId, count, counted, duration, element, link, size, styled, table, update } from "./dom.js";

const PAGE = 100;

let reveal;
let latest = null; // the search that is shown; answers to earlier ones are dropped

export const urlLink = url => link(url, () => showUrls({ text: url.split("#")[0], explains: true }));

function outcome(row) {
  if (row.state === "fetched") return styled(row.status >= 400 ? "bad" : "good", row.status);
  return styled(row.state === "failed" ? "bad" : "faint", row.reason ? `${row.state}: ${row.reason}` : row.state);
}

function drawUrls(search, note) {
  update(byId("urls"), table([
    ["Outcome", "steady", outcome],
    ["URL", "stretch", row => urlLink(row.url)],
    ["Depth", "number faint optional", row => row.depth],
    ["Size", "number faint optional steady", row => (row.state === "fetched" ? size(row.bytes) : "")],
  ], search.rows, search.after === undefined ? "No URL matches." : "Searching\u2026"));
  update(byId("urls-note"), note);
}

// The server looks at only so many URLs for each request.
async function findMore(search) {
  byId("more").hidden = true;
  const wanted = search.rows.length + PAGE;
  while (search.after !== undefined && search.rows.length < wanted) {
    const answer = await get("urls", { text: search.text, reason: search.reason, after: search.after });
    if (search !== latest) return;
    search.rows.push(...answer.rows);
    search.after = answer.next;
    const among = answer.next ? `the first ${count(answer.next)} of ` : "";
    const reason = search.reason ? ` with the reason ${search.reason}` : "";
    drawUrls(search, `${count(search.rows.length)}${reason} among ${among}${counted(answer.urls, "URL")}.`);
  }
  byId("more").hidden = search.after === undefined;
}

const ruleOf = ({ rule, pattern }) => (pattern ? `${rule}, ${pattern}` : rule);

function attemptOf({ time, status, reason, detail, retried, seconds }) {
  const result = [status, reason, detail, retried && "tried again"].filter(Boolean).join(", ");
  return element("li", {}, styled("faint", `${new Date(time).toLocaleString()} `), result,
    styled("faint", ` in ${duration(seconds)}`));
}

function factsOfKnown(why) {
  const list = (items, draw) => items.length > 0 && element("ol", {}, ...items.map(draw));
  return {
    State: styled("", why.state === "fetched" ? "fetched, " : "", outcome(why)),
    Cause: why.cause,
    Rule: ruleOf(why),
    "robots.txt": why.robots,
    Limits: why.limits.join("; "),
    Attempts: list(why.attempts, attemptOf),
    Way: list(why.way, ({ url, step }) => element("li", {}, styled("faint", `${step} `), urlLink(url))),
  };
}

const factsOfUnknown = why => ({
  State: why.nofollow_on
    ? `not fetched: ${why.nofollow_on} links to it, but says nofollow`
    : "unknown to this crawl: no link that it followed leads there",
  Rule: `one would be ${why.reason ? "skipped" : "followed"}, since ${ruleOf(why)}`,
});

async function explain(search) {
  const { known, unknown, title } = await get("why", { url: search.text });
  if (search !== latest || !(known || (unknown && search.explains))) return;
  const facts = Object.entries(known ? factsOfKnown(known) : factsOfUnknown(unknown)).filter(([, fact]) => fact);
  update(byId("why"), element("h3", {}, title || (known || unknown).url),
    element("dl", {}, ...facts.flatMap(([name, fact]) => [element("dt", {}, name), element("dd", {}, fact)])));
  byId("why").hidden = false;
}

const complain = error => update(byId("urls-note"), styled("bad", error.message));

// With `explains`, the text is a whole URL for certain, so that it is news if the crawl has not met it.
export function showUrls({ text = "", reason = "", explains = false }) {
  latest = { text: text.trim(), reason, explains, rows: [], after: 0 };
  byId("query").value = latest.text;
  byId("why").hidden = true;
  reveal();
  drawUrls(latest, "");
  byId("tabs").scrollIntoView({ block: "nearest" });
  if (latest.text) explain(latest).catch(complain);
  findMore(latest).catch(complain);
}

export function startSearch(revealResults) {
  reveal = revealResults;
  byId("more").onclick = () => findMore(latest).catch(complain);
  byId("search").onsubmit = event => {
    event.preventDefault();
    showUrls({ text: byId("query").value, explains: /^\s*https?:/i.test(byId("query").value) });
  };
}
