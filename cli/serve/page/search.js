// search - the URLs that contain a text, or have a reason or a status, and what `why` says of one.

import { get } from "./api.js";
import { byId, count, counted, element, facts, prose, size, styled, table, update } from "./dom.js";
import { amend, onPlace, place } from "./place.js";
import { readable, showUrls, urlLink } from "./urls.js";

const PAGE = 100;

let latest = null; // the search that is shown; answers to earlier ones are dropped

function outcome(row) {
  if (row.state === "fetched") return styled(row.status >= 400 ? "bad" : "good", row.status);
  return styled(row.state === "failed" ? "bad" : "faint", row.reason ? `${row.state}: ${row.reason}` : row.state);
}

function drawUrls(search, note) {
  update(byId("urls"), table([
    ["Outcome", "steady", outcome],
    ["URL", "wrap", row => urlLink(row.url)],
    ["Depth", "number faint optional", row => row.depth],
    ["Size", "number faint optional steady", row => (row.state === "fetched" ? size(row.bytes) : "")],
  ], search.rows, search.after === undefined ? "No URL matches." : "Searching\u2026"));
  update(byId("urls-note"), note);
}

// The server looks at only so many URLs for each request.
async function findUpTo(search, wanted) {
  byId("more").hidden = true;
  while (search.after !== undefined && search.rows.length < wanted) {
    const answer = await get("urls", { ...search.terms, after: search.after });
    if (search !== latest) return;
    search.rows.push(...answer.rows);
    search.after = answer.next;
    search.stamp ??= answer.stamp;
    const among = answer.next ? `the first ${count(answer.next)} of ` : "";
    const which = ["reason", "status"].filter(term => search.terms[term])
      .map(term => ` with the ${term} ${search.terms[term]}`).join("");
    drawUrls(search, `${count(search.rows.length)}${which} among ${among}${counted(answer.urls, "URL")}.`);
  }
  byId("more").hidden = search.after === undefined;
}

// `why` prints lines of "label: text", an empty line, and then the way from a seed.
function factsOf(known, text) {
  const lines = text.split("\n\n")[0].split("\n").map(line => line.match(/^(\w+): *(.*)/s)).filter(Boolean);
  return facts([
    ...lines.map(([, label, fact]) => [label, ...prose(fact)]),
    ...known.way.map(({ url, step }) => ["way", styled("faint", `${step} `), urlLink(url)]),
  ]);
}

async function explain(search) {
  const { known, unknown, title, text } = await get("why", { url: search.terms.text });
  // Any word can be taken for a host's name, so an unknown URL is news only if it was typed with its scheme.
  if (search !== latest || !(known || (unknown && /^https?:/i.test(search.terms.text)))) return;
  update(byId("why"), ...(known
    ? [element("h3", {}, title || readable(known.url)), element("dl", { class: "facts" }, ...factsOf(known, text))]
    : [element("p", {}, ...prose(`${text}.`))]));
  byId("why").hidden = false;
}

const complain = error => update(byId("urls-note"), styled("bad", error.message));

function show({ tab, text = "", reason = "", status = "", rows }) {
  latest = tab === "urls" ? { terms: { text, reason, status }, rows: [], after: 0 } : null;
  if (!latest) return;
  byId("query").value = text;
  byId("why").hidden = byId("urls-stale").hidden = true;
  drawUrls(latest, "");
  if (text) explain(latest).catch(complain);
  findUpTo(latest, Number(rows) || PAGE).catch(complain);
}

export function drawStaleness({ stamp }) {
  byId("urls-stale").hidden = !latest?.stamp || latest.stamp === stamp;
}

export function startSearch() {
  byId("more").onclick = () => {
    const rows = latest.rows.length + PAGE;
    amend({ rows });
    findUpTo(latest, rows).catch(complain);
  };
  byId("again").onclick = () => show(place());
  byId("search").onsubmit = event => {
    event.preventDefault();
    showUrls({ text: byId("query").value.trim() });
  };
  onPlace(show);
}
