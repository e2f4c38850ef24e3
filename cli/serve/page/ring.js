// ring - every slot, clockwise from the top. Most pass through between two looks, so those leave a trail.

import { byId, count, shape, styled, update } from "./dom.js";

const STATES = ["idle", "filled", "written", "parsed"];
const INNER = 56;
const OUTER = 99;

let before = null;

// Slots lie in lanes, so that even thousands are about square.
function outline(id, slots) {
  const lanes = Math.max(1, Math.round(Math.sqrt(slots / 16)));
  const spokes = Math.ceil(slots / lanes);
  const depth = (OUTER - INNER) / lanes;
  const gap = Math.min(1.4, depth / 6);
  const near = INNER + (id % lanes) * depth;
  const far = near + depth - gap;
  const point = (radius, side) => {
    const angle = (2 * Math.PI * (Math.floor(id / lanes) + side)) / spokes + ((0.5 - side) * gap) / radius;
    return `${(radius * Math.sin(angle)).toFixed(2)} ${(-radius * Math.cos(angle)).toFixed(2)}`;
  };
  return `M${point(far, 0)}A${far} ${far} 0 0 1 ${point(far, 1)}` +
    `L${point(near, 1)}A${near} ${near} 0 0 0 ${point(near, 0)}z`;
}

function describe(slot) {
  const holder = slot.held_by ? `, held by worker ${slot.held_by}` : "";
  return `slot ${slot.id}: ${slot.state}${holder}${slot.url ? `\n${slot.url}` : ""}`;
}

// How many slots up to the last filled one are new since the look before. A whole turn would hide the turning.
function trailLength(ring) {
  if (!before) return 0;
  return Math.min(ring.counters.responses - before.counters.responses, ring.slots.length / 2);
}

function drawSlots(ring, slots) {
  const group = byId("ring").firstElementChild;
  if (group.children.length !== slots.length) {
    const wedge = ({ id }) => shape("path", { d: outline(id, slots.length) }, shape("title", {}));
    group.replaceChildren(...slots.map(wedge));
  }
  const trail = trailLength(ring);
  for (const slot of slots) {
    const path = group.children[slot.id];
    const isNew = slot.state === "idle" && (ring.last_filled - slot.id + slots.length) % slots.length < trail;
    const style = `${isNew ? "trail" : slot.state}${slot.held_by ? " held" : ""}`;
    if (path.getAttribute("class") !== style) path.setAttribute("class", style);
    if (path.firstChild.textContent !== describe(slot)) path.firstChild.textContent = describe(slot);
  }
  before = ring.slots.length ? ring : null;
}

export function drawRing({ ring, options }) {
  const exists = ring.slots.length > 0;
  drawSlots(ring, exists ? ring.slots : Array.from({ length: options.slots }, (_, id) => ({ id, state: "idle" })));
  const inState = state => ring.slots.filter(slot => slot.state === state).length;
  update(byId("ring-used"), exists ? count(ring.slots.length - inState("idle")) : "\u2013");
  update(byId("ring-caption"), exists ? `of ${count(ring.slots.length)} in use` : "not running");
  update(byId("ring-shape"), exists ? `${count(ring.slot_size / 1024)} KiB a slot, bound ${count(ring.bound)}` : "");
  update(byId("legend"), ...STATES.slice(1).map(state => styled(state, `${state} ${count(inState(state))}`)),
    styled("trail", "just done"));
}
