// main - follow the crawl's status, and hand it to each part of the page.

import { NeedsToken, get, poll } from "./api.js";
import { byId } from "./dom.js";
import { startCharts } from "./charts.js";
import { drawControls, startControls } from "./controls.js";
import { startLists } from "./lists.js";
import { drawNodes } from "./nodes.js";
import { drawRing } from "./ring.js";
import { drawSummary } from "./summary.js";

const main = document.querySelector("main");

async function refresh() {
  try {
    const status = await get("status");
    status.isLive = !["stopped", "finished"].includes(status.state);
    for (const draw of [drawSummary, drawControls, drawRing, drawNodes]) draw(status);
    main.hidden = false;
    main.className = "";
    byId("offline").hidden = true;
    return status.isLive ? 250 : 1000;
  } catch (error) {
    main.className = "stale";
    byId("offline").textContent = `No answer from ringcrawl serve (${error.message}). Still trying.`;
    byId("offline").hidden = error instanceof NeedsToken;
    return 1000;
  }
}

startControls(poll(refresh));
startCharts();
startLists();
