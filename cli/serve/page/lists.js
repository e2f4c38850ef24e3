// lists - hosts, shapes, broken links and changes. The server scans in the background for the one that is open.

import { get, poll } from "./api.js";
import { byId, choice, count, counted, duration, element, link, prose, styled, table, update } from "./dom.js";
import { showUrls, startSearch, urlLink } from "./search.js";

let open = "hosts";
let order = "queued";
let refresh;

function sortedBy(name, heading) {
  return link(order === name ? `${heading} \u2193` : heading, () => {
    order = name;
    refresh();
  });
}

function delayOf(host) {
  const left = host.rests_until - Date.now() / 1000;
  if (host.queued && left >= 5) return `${duration(host.delay)}, ${duration(left)} left`;
  return host.delay ? duration(host.delay) : "none";
}

function noteOnChanges(result, shown) {
  if (result.pass === 1) return "In a first pass every page is new. `ringcrawl recrawl` makes another.";
  const counts = ["new", "changed", "gone", "unknown"].map(kind => `${count(result[kind])} ${kind}`).join(", ");
  const isCut = shown < result.new + result.changed + result.gone;
  return `Pass ${result.pass}: ${counts}.${isCut ? " `ringcrawl changes` lists them all." : ""}`;
}

const lists = {
  hosts: {
    rows: result => result[order],
    columns: () => [
      ["Host", "stretch", host => link(host.origin, () => showUrls({ text: `${host.origin}/` }))],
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
      ["Shape", "stretch", row => element("span", { title: `block '${row.pattern}'` }, row.shape)],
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
  broken: {
    rows: result => result.rows,
    columns: () => [
      ["Problem", "", row => styled("bad", row.problem)],
      ["Link", "stretch half", row => urlLink(row.url)],
      ["On the page", "stretch half", row => urlLink(row.from)],
    ],
    whenEmpty: () => "No broken links.",
    note: ({ more }, shown) =>
      (more ? `The first ${count(shown)}. \`ringcrawl links --broken\` lists them all.` : `${counted(shown, "link")}.`),
  },
  changes: {
    rows: result => result.rows,
    columns: () => [
      ["Change", "steady", row => styled(row.change, row.change)],
      ["URL", "stretch", row => urlLink(row.url)],
    ],
    whenEmpty: result => `Nothing is new, changed or gone in pass ${result.pass}.`,
    note: noteOnChanges,
  },
};

function draw(list, { result, error, working }) {
  if (!result) {
    update(byId("list"), element("p", { class: "empty" }, error || "Reading the crawl\u2026"));
    update(byId("list-note"));
    return;
  }
  const rows = list.rows(result);
  update(byId("list"), table(list.columns(), rows, list.whenEmpty(result)));
  update(byId("list-note"), ...prose(rows.length ? list.note(result, rows.length) : ""));
  byId("list").setAttribute("aria-busy", working);
}

function show(name) {
  open = name;
  byId("report").hidden = name === "urls";
  byId("found").hidden = name !== "urls";
  if (name !== "urls") draw(lists[name], {});
  refresh();
}

export function startLists() {
  refresh = poll(async () => {
    const name = open;
    if (name === "urls") return 60000;
    const report = await get(name);
    if (name === open) draw(lists[name], report);
    return report.working && !report.result ? 150 : 1000;
  });
  const press = choice(byId("tabs"), name => (name === "urls" ? showUrls({ text: byId("query").value }) : show(name)));
  startSearch(() => {
    press("urls");
    show("urls");
  });
}
