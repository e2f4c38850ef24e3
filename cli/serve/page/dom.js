// dom - make elements and format numbers. Strings only ever become text nodes, never markup.

export const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.filter(child => child !== null && child !== undefined && child !== false));
  return node;
}

export const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const styled = (style, ...children) => element("span", { class: style }, ...children);

export const link = (text, onclick) => element("button", { class: "link cut", title: text, onclick }, text);

let dirFlag = "";

export function setDirFlag(flag) {
  dirFlag = flag;
}

// Such as `ringcrawl set delay=0` and `writerd`, but not `--junk fetch`.
const isCommand = code => /^(ringcrawl |(spider|writer|parser|render)d$)/.test(code);

// Text whose `commands` are set as code. Each command gets the crawl's --dir.
export const prose = text => text.split("`").map((part, i) =>
  (i % 2 ? element("code", {}, isCommand(part) ? part + dirFlag : part) : part));

// A remark of the command line, with a capital and a full stop.
export const sentence = text => (text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "");

// The terms and definitions of a <dl>, from [label, content] pairs. A label that is empty or repeats the one before
// adds a line to that definition.
export function facts(pairs) {
  const nodes = [];
  for (const [label, ...content] of pairs) {
    if (!nodes.length || (label && label !== nodes.at(-2).textContent)) {
      nodes.push(element("dt", {}, label), element("dd", {}));
    }
    nodes.at(-1).append(element("div", {}, ...content));
  }
  return nodes;
}

// Makes `parent` hold `children`, but keeps the nodes that it can, so that a redrawing loses no click, focus or
// selection.
export function update(parent, ...children) {
  const old = [...parent.childNodes];
  children.forEach((child, i) => {
    const node = child instanceof Node ? child : document.createTextNode(child);
    if (old[i]?.open && old[i].dataset.target === node.dataset?.target) node.open = true; // the reader has unfolded it
    if (!old[i]) {
      parent.append(node);
    } else if (!old[i].cloneNode(false).isEqualNode(node.cloneNode(false))) {
      old[i].replaceWith(node);
    } else if (node instanceof Element) {
      old[i].onclick = node.onclick;
      update(old[i], ...node.childNodes);
    }
  });
  old.slice(children.length).forEach(node => node.remove());
}

// Each column is [heading, class, row => content].
export function table(columns, rows, whenEmpty) {
  if (!rows.length) return element("p", { class: "empty" }, ...prose(whenEmpty));
  const headings = columns.map(([heading, style]) => element("th", { class: style }, heading));
  const cells = row => columns.map(([, style, content]) => element("td", { class: style }, content(row)));
  return element("table", {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows.map(row => element("tr", {}, ...cells(row)))));
}

// Marks the button of a group that has this value as the pressed one.
export function press(group, value) {
  for (const button of group.children) button.setAttribute("aria-pressed", button.value === value);
}

export function onPress(group, chosen) {
  for (const button of group.children) button.onclick = () => chosen(button.value);
}

export const count = number => Math.round(number).toLocaleString("en-US");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const rate = number => (number >= 100 ? count(number) : number.toFixed(1));

export function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; bytes >= 999.95 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${bytes.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(Math.max(seconds, 0) * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}
