// summary - the state, what the crawl waits on, its figures, and why URLs failed or were skipped.

import { byId, count, counted, duration, element, link, prose, rate, size, styled, table, update } from "./dom.js";
import { showUrls } from "./search.js";

const RECENT_LOOKS = 9;

let recent = [];

function story(status) {
  if (status.waiting_on) return [`Waiting on ${status.waiting_on}.`, status.advice];
  if (status.limit) return [`Finished at ${status.limit}.`, "`ringcrawl crawl` with a higher limit goes on from here"];
  if (status.state === "finished") return ["Nothing is left to fetch.", "`ringcrawl recrawl` finds what has changed"];
  return [`Stopped with ${counted(status.queued, "URL")} queued.`, "`ringcrawl crawl` goes on from here"];
}

// The cause of a wait is judged from one moment, so the page tells the one that was most common lately.
function typical(status) {
  recent = [status, ...recent.filter(earlier => earlier.state === status.state)].slice(0, RECENT_LOOKS);
  const votes = ({ waiting_cause }) => recent.filter(look => look.waiting_cause === waiting_cause).length;
  return recent.reduce((best, look) => (votes(look) > votes(best) ? look : best));
}

function drawStory(status) {
  const [headline, advice] = story(typical(status));
  update(byId("waiting").firstElementChild, ...prose(headline));
  update(byId("waiting").lastElementChild, ...prose(advice ? `${advice[0].toUpperCase()}${advice.slice(1)}.` : ""));
}

function figure(label, value, detail, style = "") {
  return element("div", { id: `figure-${label.toLowerCase()}` },
    element("dt", {}, label),
    element("dd", { class: `value ${style}` }, value),
    element("dd", { class: "faint cut" }, detail));
}

function drawFigures(status) {
  const reasonsFor = state => Object.keys(status.reasons).filter(name => status.meanings[name].state === state);
  const listed = state => reasonsFor(state).join(", ") || "none";
  update(byId("figures"),
    figure("Fetched", count(status.fetched), `in ${duration(status.seconds)}`),
    figure("Queued", count(status.queued), `${count(status.in_flight)} in flight, ${counted(status.hosts, "host")}`),
    figure("Failed", count(status.failed), listed("failed"), status.failed ? "bad" : ""),
    figure("Skipped", count(status.skipped), listed("skipped")),
    figure("Pages/s", rate(status.pages_per_second),
      `${size(status.bytes_per_second)}/s${status.isLive ? "" : " on average"}`),
    figure("Received", size(status.bytes), `${size(status.disk_bytes)} on disk`));
}

function drawReasons(status) {
  const rows = Object.entries(status.reasons).map(([name, urls]) => ({ name, urls, ...status.meanings[name] }));
  rows.sort((a, b) => a.state.localeCompare(b.state) || b.urls - a.urls);
  update(byId("reasons"), table([
    ["Reason", "", row => link(row.name, () => showUrls({ reason: row.name }))],
    ["", "stretch faint", row => element("span", { title: row.meaning }, row.meaning)],
    ["URLs", "number", row => styled(row.state, count(row.urls))],
  ], rows, "No URL has failed or been skipped."));
}

export function drawSummary(status) {
  document.title = `${status.state}, ${count(status.fetched)} fetched - ringcrawl`;
  byId("state").className = status.state;
  update(byId("state"), status.state);
  const pass = status.pass > 1 ? `pass ${status.pass}` : null;
  update(byId("subject"), [status.seed, status.directory, pass].filter(Boolean).join(" \u00b7 "));
  drawStory(status);
  drawFigures(status);
  drawReasons(status);
}
