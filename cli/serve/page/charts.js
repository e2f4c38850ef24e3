// charts - pages and bytes per second, as bars over time. Pointing at a bar reads it out.

import { get, poll } from "./api.js";
import { byId, element, onPress, press, rate, shape, size, styled, update } from "./dom.js";
import { go, onPlace, place } from "./place.js";

const FEWEST_PLACES = 30; // so that a short crawl is not a few huge bars
const HEIGHT = 100;

const charts = [
  { key: "pages", title: "Pages per second", format: rate },
  { key: "bytes", title: "Bytes per second", format: size },
];

let timeline = { start: 0, step: 1, bars: [] };
let pointedAt = null; // a share of the width

const places = () => Math.max(timeline.bars.length, FEWEST_PLACES);

function timeOf(bar) {
  const date = new Date((timeline.start + bar * timeline.step) * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hour12: false });
}

function drawChart({ key, title, format }) {
  const values = timeline.bars.map(bar => bar[key]);
  const peak = Math.max(0, ...values);
  const bar = (value, i) => (value ? `M${i} ${HEIGHT}v${-Math.max(1, (HEIGHT * value) / peak)}h0.82V${HEIGHT}z` : "");
  const pointed = pointedAt === null ? -1 : Math.floor(pointedAt * places());
  const reading = pointed in values ? `${format(values[pointed])} at ${timeOf(pointed)}` : `peak ${format(peak)}`;
  const viewBox = `0 0 ${places()} ${HEIGHT}`;
  update(byId(`${key}-chart`),
    element("figcaption", {}, styled("", title), styled("faint", reading)),
    shape("svg", { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": title },
      ...[0.5, HEIGHT / 2].map(y => shape("line", { x2: places(), y1: y, y2: y })),
      shape("path", { d: values.map(bar).join("") })));
}

function draw() {
  charts.forEach(drawChart);
  const marks = timeline.bars.length ? [0, places() / 2, places()].map(timeOf) : ["Nothing has been fetched yet."];
  update(byId("times"), ...marks.map(mark => styled("", mark)));
}

export function startCharts() {
  const seconds = () => place().span ?? byId("spans").firstElementChild.value;
  const refresh = poll(async () => {
    timeline = await get("timeline", { seconds: seconds() });
    draw();
    return 1000;
  });
  onPress(byId("spans"), span => go({ ...place(), span }));
  onPlace(() => {
    press(byId("spans"), seconds());
    refresh();
  });
  for (const { key } of charts) {
    const figure = byId(`${key}-chart`);
    figure.onpointermove = figure.onpointerleave = event => {
      const box = figure.getBoundingClientRect();
      pointedAt = event.type === "pointerleave" ? null : (event.clientX - box.left) / box.width;
      draw();
    };
  }
}
