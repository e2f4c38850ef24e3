// nodes - every node of a cluster, as this one last heard of it.

import { byId, count, styled, table, update } from "./dom.js";

const number = (heading, field) => [heading, "number", row => count(row[field])];

export function drawNodes({ node, nodes }) {
  byId("nodes").parentElement.hidden = !nodes;
  if (!nodes) return;
  const isMissed = row => ["absent", "silent", "stopped"].includes(row.state);
  update(byId("nodes"), table([
    ["Node", "", row => `${row.node}${row.node === node ? " (here)" : ""}`],
    ["State", "stretch", row => styled(isMissed(row) ? "failed" : "", row.state)],
    number("Queued", "queued"),
    number("Fetched", "fetched"),
    number("Failed", "failed"),
    number("Skipped", "skipped"),
    number("Outbox", "outbox"),
  ], nodes, ""));
}
