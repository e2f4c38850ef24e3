// controls - the workers, and the buttons that steer the crawl.

import { NeedsToken, post } from "./api.js";
import { byId, count, duration, element, prose, styled, table, update } from "./dom.js";

const REFUSAL_MILLISECONDS = 8000;

let refresh;
let refusalTimer;
let actions = Promise.resolve();
const asked = {}; // pool sizes that the status may not show yet, so that quick clicks add up

async function send(name, parameters) {
  byId("refusal").hidden = true;
  try {
    await post(name, parameters);
  } catch (error) {
    Object.keys(asked).forEach(pool => delete asked[pool]);
    byId("refusal").replaceChildren(element("span", {}, ...prose(error.message)));
    byId("refusal").hidden = error instanceof NeedsToken;
    clearTimeout(refusalTimer);
    refusalTimer = setTimeout(() => (byId("refusal").hidden = true), REFUSAL_MILLISECONDS);
  }
  refresh();
}

// One after the other, in the order of the clicks.
function act(name, parameters) {
  actions = actions.then(() => send(name, parameters));
}

export function startControls(refreshStatus) {
  refresh = refreshStatus;
  byId("pause").onclick = () => act("pause");
  byId("resume").onclick = () => act("resume");
  byId("stop").onclick = () => {
    if (confirm("Stop the crawl? Nothing is lost, but only the command line can start it again.")) act("stop");
  };
}

function stepper(pool, options) {
  if (!asked[pool] || asked[pool].size === options[pool] || Date.now() > asked[pool].until) delete asked[pool];
  const size = () => (asked[pool] ? asked[pool].size : options[pool]);
  const fits = by => size() + by >= 1 && size() + by <= options.most_in_pool;
  const step = by => () => {
    if (!fits(by)) return;
    asked[pool] = { size: size() + by, until: Date.now() + REFUSAL_MILLISECONDS };
    act("pools", { [pool]: asked[pool].size });
  };
  const button = (word, sign, by) => element("button", {
    id: `${word}-${pool}`, "aria-label": `${word} ${pool}`, disabled: fits(by) ? undefined : "", onclick: step(by),
  }, sign);
  return element("span", {}, styled("faint", pool),
    button("fewer", "\u2212", -1), element("output", { id: pool }, size()), button("more", "+", 1));
}

function stepOf(worker) {
  if (!worker.stuck) return styled(worker.active ? "good" : "faint", worker.step);
  const replace = element("button", { onclick: () => act("replace", { serial: worker.serial }) }, "Replace");
  return styled("bad", `stuck in ${worker.step} `, replace);
}

export function drawControls(status) {
  const stopping = status.state === "stopping";
  byId("buttons").hidden = !status.isLive;
  // Each keeps its own place, so that the second half of a double click cannot land on the other.
  const isPaused = status.pause_asked || status.state === "paused";
  byId("pause").disabled = stopping || isPaused;
  byId("resume").disabled = stopping || !isPaused;
  update(byId("stop"), stopping ? "Stop now" : "Stop");

  update(byId("active"), status.isLive ? `${status.active} of ${status.workers.length} active` : "");
  const pools = ["writers", "parsers", "renderers"].filter(pool => status.options[pool]);
  update(byId("pools"), ...pools.map(pool => stepper(pool, status.options)));
  update(byId("workers"), table([
    ["#", "number faint", worker => worker.serial],
    ["Role", "", worker => worker.role],
    ["PID", "number faint optional", worker => worker.pid],
    ["Pages", "number", worker => count(worker.pages)],
    ["Step", "steady", stepOf],
    ["For", "number faint steady", worker => duration(worker.seconds_in_step)],
    ["URL", "stretch optional", worker => worker.url],
  ], status.workers, "No workers are running. The pool sizes hold for the next run."));
}
