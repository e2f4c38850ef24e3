// lists - the tabs of hosts, shapes, broken links and changes. The server scans in the background for the open one.

import { get, poll } from "./api.js";
import { broken } from "./broken.js";
import { changes } from "./changes.js";
import {
  byId, count, counted, duration, element, link, onPress, press, prose, sentence, styled, table, update,
} from "./dom.js";
import { go, onPlace, place } from "./place.js";
import { urlLink } from "./urls.js";

const PAGE = 50;
const ORDERS = ["queued", "fetched", "failed"];
const STALE_SECONDS = 3;

let refresh;
let asked; // the request whose answer is shown, or is on its way

const order = () => ORDERS.find(name => name === place().order) ?? ORDERS[0];

const sortedBy = (name, heading) =>
  link(order() === name ? `${heading} \u2193` : heading, () => go({ tab: "hosts", order: name }));

function delayOf(host) {
  const left = host.rests_until - Date.now() / 1000;
  if (host.queued && left >= 5) return `${duration(host.delay)}, ${duration(left)} left`;
  return host.delay ? duration(host.delay) : "none";
}

// Each has `columns` and `whenEmpty`, and may have a `note`. One that comes whole has `rows`. One that comes page by
// page has `list`, which names the server's list, the `noun` for a row, the `command` that has no limit, and maybe
// `choices` among its lists.
const lists = {
  hosts: {
    rows: result => result[order()],
    columns: () => [
      ["Host", "wrap", host => urlLink(host.origin, `${host.origin}/`)],
      [sortedBy("queued", "Queued"), "number steady", host => count(host.queued)],
      [sortedBy("fetched", "Fetched"), "number steady", host => count(host.fetched)],
      [sortedBy("failed", "Failed"), "number steady", host => styled(host.failed ? "bad" : "", count(host.failed))],
      ["Last error", "steady", host => host.last_error],
      ["Delay", "number steady", delayOf],
    ],
    whenEmpty: () => "No host has had a URL queued.",
    note: ({ total }, shown) => `${shown < total ? `The first ${count(shown)} of ` : ""}${counted(total, "host")}.`,
  },
  shapes: {
    rows: result => result.rows,
    columns: () => [
      ["Shape", "wrap", row => element("span", { title: `block '${row.pattern}'` }, row.shape)],
      ["Fetched", "number steady", row => count(row.fetched)],
      ["Queued", "number steady", row => count(row.queued)],
      ["Skipped", "number steady", row => count(row.skipped)],
      ["New", "number steady", row => count(row.new)],
      ["Verdict", "steady", row =>
        element("span", { class: row.verdict === "junk" ? "bad" : "", title: row.evidence ?? "" }, row.verdict)],
    ],
    whenEmpty: () => "No URL has a shape yet.",
    note: ({ total }, shown) =>
      `${shown < total ? `The commonest ${count(shown)} of ` : ""}${counted(total, "shape")}. ` +
      "`ringcrawl set junk=fetch` brings back what was skipped as junk.",
  },
  broken,
  changes,
};

const openTab = () => [...Object.keys(lists), "urls"].find(name => name === place().tab) ?? "hosts";

const firstRow = () => Math.max(parseInt(place().from, 10) || 0, 0);

function request() {
  const list = lists[openTab()]?.list?.(place());
  return [openTab(), list ? { list, from: firstRow(), count: PAGE } : {}];
}

function drawPager({ noun, command }, { rows, total, kept }) {
  const from = firstRow();
  const turn = (id, text, to, isPossible) => element("button", {
    id, disabled: isPossible ? undefined : "", onclick: () => {
      go({ ...place(), from: to });
      byId("lists").scrollIntoView();
    },
  }, text);
  const range = rows.length < total && rows.length ? `${count(from + 1)} to ${count(from + rows.length)} of ` : "";
  const rest = kept < total ? ` Only the first ${count(kept)} are here; \`${command}\` lists them all.` : "";
  const lastPage = Math.max(Math.ceil(kept / PAGE) - 1, 0) * PAGE;
  update(byId("pager"), styled("faint", ...prose(total ? `${range}${counted(total, noun)}.${rest}` : "")),
    ...(from || rows.length < kept ? [
      turn("previous", "Previous", Math.min(Math.max(from - PAGE, 0), lastPage), from > 0),
      turn("next-page", "Next", from + rows.length, from + rows.length < kept),
    ] : []));
}

function drawChoices(choices, chosen) {
  byId("list-choices").hidden = !choices;
  update(byId("list-choices"), ...(choices ?? []).map(([list, text]) => element("button", {
    value: list, "aria-pressed": list === chosen, onclick: () => go({ tab: openTab(), list }),
  }, text)));
}

function drawRows(list, result) {
  const chosen = list.list?.(place());
  const rows = list.rows?.(result) ?? result.rows;
  const whenEmpty = list.list && result.total ? "This page is past the end of the list." : list.whenEmpty(result, chosen);
  drawChoices(list.choices?.(result), chosen);
  update(byId("list"), rows.length || whenEmpty ? table(list.columns(result, refresh), rows, whenEmpty) : "");
  update(byId("list-note"), ...prose(rows.length && list.note ? list.note(result, rows.length) : ""));
  if (list.list) drawPager(list, result);
}

function draw(list, { result, error, working, current, age }) {
  byId("list").setAttribute("aria-busy", Boolean(working));
  byId("list-stale").hidden = !result || current || age < STALE_SECONDS;
  update(byId("list-stale"), `This is from ${duration(age ?? 0)} ago, and the crawl has changed since. It will be renewed.`);
  update(byId("list-remarks"), ...(result?.remarks ?? []).map(({ label, text }) =>
    element("li", { class: label }, ...prose(sentence(text)))));
  if (result) {
    drawRows(list, result);
  } else {
    update(byId("list"), element("p", { class: "empty" }, error || "Reading the crawl\u2026"));
    update(byId("list-note"));
    update(byId("pager"));
  }
}

function show() {
  const tab = openTab();
  press(byId("tabs"), tab);
  byId("report").hidden = tab === "urls";
  byId("found").hidden = tab !== "urls";
  if (tab !== byId("list").dataset.tab) {
    byId("list").dataset.tab = tab;
    drawChoices();
    draw(null, {});
  }
  asked = request();
  refresh();
}

export function startLists() {
  asked = request();
  refresh = poll(async () => {
    const mine = asked;
    if (mine[0] === "urls") return 60000;
    const report = await get(...mine);
    if (mine === asked) draw(lists[mine[0]], report);
    return report.working && !report.result ? 150 : 1000;
  });
  onPress(byId("tabs"), tab => go(tab === "urls" ? { tab, text: byId("query").value.trim() } : { tab }));
  onPlace(show);
}
