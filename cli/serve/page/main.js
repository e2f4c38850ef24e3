// main - follow the crawl's status, and hand it to each part of the page.

import { NeedsToken, get, poll } from "./api.js";
import { byId, setDirFlag } from "./dom.js";
import { startCharts } from "./charts.js";
import { drawControls, startControls } from "./controls.js";
import { startLists } from "./lists.js";
import { drawNodes } from "./nodes.js";
import { drawRing } from "./ring.js";
import { drawStaleness, startSearch } from "./search.js";
import { drawState, drawSummary, startSummary } from "./summary.js";
import { startToken } from "./token.js";

const PATIENCE_SECONDS = 4;

const main = document.querySelector("main");

let lastHeard = null;

function drawSilence(error) {
  const isLocked = error instanceof NeedsToken;
  const since = lastHeard ? ` What is shown is from ${lastHeard.toLocaleTimeString()}.` : "";
  drawState(isLocked ? "locked" : "no answer");
  main.className = "stale";
  byId("buttons").hidden = true;
  byId("enter-token").hidden = !isLocked;
  byId("offline").textContent = `No answer from ringcrawl serve. ${error.message}.${since} Still trying.`;
  byId("offline").hidden = isLocked;
}

async function refresh() {
  try {
    const status = await get("status", {}, PATIENCE_SECONDS);
    lastHeard = new Date();
    status.isLive = !["stopped", "finished"].includes(status.state);
    setDirFlag(status.dir_flag);
    for (const draw of [drawSummary, drawControls, drawRing, drawNodes, drawStaleness]) draw(status);
    main.hidden = false;
    main.className = "";
    byId("offline").hidden = byId("enter-token").hidden = true;
    return status.isLive ? 250 : 1000;
  } catch (error) {
    drawSilence(error);
    return 1000;
  }
}

startToken();
startControls(poll(refresh));
startSummary();
startCharts();
startLists();
startSearch();
