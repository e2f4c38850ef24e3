// summary - the state, what the crawl waits on, its figures, the remarks of the command line's summary, and why
// URLs failed or were skipped.

import { get, poll } from "./api.js";
import {
  byId, count, counted, duration, element, facts, link, prose, rate, sentence, size, styled, table, update,
} from "./dom.js";
import { showUrls } from "./urls.js";

const RECENT_LOOKS = 9;
const SHOWN_AS_FIGURES = ["queued", "failed", "skipped"];
const ALARMING = ["seed", "error", "login", "robots", "gap"];

let recent = [];
let seedTrouble = null;

function story(status) {
  const resume = "`ringcrawl crawl` goes on from here";
  const pass = status.pass > 1 ? `, so pass ${status.pass} is unfinished` : "";
  const left = `${counted(status.queued, "URL")} queued${pass}`;
  if (status.failure) return [`The run ended early: ${status.failure}.`, `it left ${left}. ${resume}`, "bad"];
  if (status.state === "running" && status.pause_asked) {
    return ["Pausing.", `${counted(status.in_flight, "transfer")} may finish first, within 10 s`];
  }
  if (status.waiting_on) return [`Waiting on ${status.waiting_on}.`, status.advice];
  if (status.limit) return [`Finished at ${status.limit}${pass}.`, "`ringcrawl crawl` with a higher limit goes on from here"];
  if (status.state !== "finished") return [`Stopped with ${left}.`, resume];
  if (seedTrouble) return ["Finished, but no seed led to a page.", "", "bad"];
  return ["Nothing is left to fetch.", "`ringcrawl recrawl` finds what has changed"];
}

// The cause of a wait is judged from one moment, so the page tells the one that was most common lately.
function typical(status) {
  if (!status.isLive || status.pause_asked) recent = [];
  recent = [status, ...recent.filter(earlier => earlier.state === status.state)].slice(0, RECENT_LOOKS);
  const votes = ({ waiting_cause }) => recent.filter(look => look.waiting_cause === waiting_cause).length;
  return recent.reduce((best, look) => (votes(look) > votes(best) ? look : best));
}

function drawStory(status) {
  const [headline, advice, style = ""] = story(typical(status));
  byId("waiting").firstElementChild.className = style;
  update(byId("waiting").firstElementChild, ...prose(headline));
  update(byId("waiting").lastElementChild, ...prose(sentence(advice)));
}

function figure(label, value, detail, style = "") {
  return element("div", { id: `figure-${label.toLowerCase()}` },
    element("dt", {}, label),
    element("dd", { class: `value ${style}` }, value),
    element("dd", { class: "faint" }, detail));
}

// The time and the rates are this pass's, so the count beside them is too.
function fetchedFigure({ pass, pages, fetched, truncated, seconds }) {
  const cut = truncated ? `, ${count(truncated)} truncated` : "";
  if (pass === 1) return figure("Fetched", count(fetched), `in ${duration(seconds)}${cut}`);
  return figure("Fetched", count(pages), `in pass ${pass}, in ${duration(seconds)}; ${count(fetched)} in all${cut}`);
}

function errorsFigure({ failed, not_found, other_errors }) {
  const answers = not_found + other_errors;
  const parts = [answers && `${count(answers)} answered 4xx or 5xx`, failed && `${count(failed)} failed`];
  return figure("Errors", count(answers + failed), parts.filter(Boolean).join(", ") || "none",
    answers + failed ? "bad" : "");
}

function drawFigures(status) {
  const skips = Object.keys(status.reasons).filter(name => status.meanings[name].state === "skipped");
  update(byId("figures"),
    fetchedFigure(status),
    figure("Queued", count(status.queued), `${count(status.in_flight)} in flight, ${counted(status.hosts, "host")}`),
    errorsFigure(status),
    figure("Skipped", count(status.skipped), skips.join(", ") || "none"),
    figure("Pages/s", rate(status.pages_per_second),
      `${size(status.bytes_per_second)}/s${status.isLive ? "" : " on average"}`),
    figure("Received", size(status.bytes), `${size(status.disk_bytes)} on disk`));
}

function drawReasons(status) {
  const answers = [
    { name: "404", urls: status.not_found, meaning: "not found", search: { status: "404" } },
    { name: "4xx, 5xx", urls: status.other_errors, meaning: "another error answer", search: { status: "400-403,405-999" } },
  ].filter(row => row.urls).map(row => ({ ...row, state: "failed" }));
  const reasons = Object.entries(status.reasons)
    .map(([name, urls]) => ({ name, urls, search: { reason: name }, ...status.meanings[name] }));
  update(byId("reasons"), table([
    ["Reason", "", row => link(row.name, () => showUrls(row.search))],
    ["", "wrap faint", row => row.meaning],
    ["URLs", "number", row => styled(row.state, count(row.urls))],
  ], [...answers, ...reasons].sort((a, b) => a.state.localeCompare(b.state) || b.urls - a.urls),
  "No URL has given an error, failed or been skipped."));
}

function drawRemarks({ remarks, next }) {
  const shown = remarks.filter(({ label }) => !SHOWN_AS_FIGURES.includes(label));
  seedTrouble = remarks.find(({ label }) => label === "seed");
  update(byId("remarks"), ...facts(shown.map(({ label, text }) =>
    [label, styled(ALARMING.includes(label) ? "bad" : "", ...prose(text))])));
  update(byId("next").lastElementChild, next.map(step => step.text).join("\n"));
}

export function startSummary() {
  poll(async () => {
    const { result, error, current } = await get("summary");
    if (result || error) drawRemarks(result ?? { remarks: [{ label: "gap", text: error }], next: [] });
    return current || recent[0]?.isLive ? 1000 : 200;
  });
}

export function drawState(state, detail) {
  document.title = `${[state, detail].filter(Boolean).join(", ")} - ringcrawl`;
  byId("state").className = state.replace(" ", "-");
  update(byId("state"), state);
}

function stateOf({ state, failure, pause_asked }) {
  if (failure) return "failed";
  return state === "running" && pause_asked ? "pausing" : state;
}

export function drawSummary(status) {
  drawState(stateOf(status), `${count(status.pass > 1 ? status.pages : status.fetched)} fetched`);
  byId("next").hidden = status.isLive;
  const pass = status.pass > 1 ? `pass ${status.pass}` : null;
  update(byId("subject"), [status.seed, status.directory, pass].filter(Boolean).join(" \u00b7 "));
  drawStory(status);
  drawFigures(status);
  drawReasons(status);
}
