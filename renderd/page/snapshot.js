// snapshot - write the page as HTML that says the same without its scripts.
//
// Shadow roots and frames are written in place, in the order that a reader sees them.

/* global state */
/* exported snapshot */

const VOID = new Set("area base br col embed hr img input link meta param source track wbr".split(" "));
const URL_ATTRIBUTES = new Set(["href", "src", "poster", "data"]);
const REFERENCES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const STUB_LENGTH = 200; // a page with less text than this only forwards, if it navigates at all

const escapeText = (text) => text.replace(/[&<>]/g, (found) => REFERENCES[found]);
const quote = (value) => `"${value.replace(/[&<>"]/g, (found) => REFERENCES[found])}"`;
const rawText = (text) => text.replace(/<\/(?=script|style)/gi, "<\\/");
const rulesOf = (sheet) => [...(sheet?.cssRules ?? [])].map((rule) => rule.cssText).join("\n");
const adoptedStyles = (root) => root.adoptedStyleSheets.map((sheet) => `<style>${rawText(rulesOf(sheet))}</style>`);

// A form's fields hide its own properties, as <input name="attributes"> does.
const read = (node, name) => Reflect.get(Reflect.getPrototypeOf(node), name, node);

// A script may have changed the address, and with it the meaning of relative links.
const firstAddress = location.href.split("#")[0];

function startOfHead() {
  const hasMoved = location.href.split("#")[0] !== firstAddress && !document.querySelector("base[href]");
  return ['<meta charset="utf-8">', hasMoved ? `<base href=${quote(document.baseURI)}>` : ""];
}

function endOfHead() {
  const isStub = state.forward && (document.body?.innerText.length ?? 0) < STUB_LENGTH;
  const isWritten = document.querySelector("meta[http-equiv=refresh i]");
  if (isStub) state.targets.delete(state.forward);
  return [
    isStub && !isWritten ? `<meta http-equiv="refresh" content=${quote(`0; url=${state.forward}`)}>` : "",
    ...[...state.fonts].map((url) => `<link rel="preload" as="font" href=${quote(url)}>`),
    ...adoptedStyles(document),
  ];
}

const endOfBody = () => [...state.targets].map((url) => (url ? `<a hidden href=${quote(url)}></a>` : ""));

// What only says how the page was sent, or what a browser without scripts should show.
const isLeftOut = (element) =>
  read(element, "matches").call(element, "noscript, meta[charset], meta[http-equiv=content-type i]");

function startTag(element) {
  let tag = `<${element.localName}`;
  for (let { name, value } of read(element, "attributes")) {
    if (name === "srcdoc" && element.contentDocument) continue;
    if (element.ownerDocument !== document && URL_ATTRIBUTES.has(name)) {
      value = URL.parse(value, element.baseURI)?.href ?? value;
    }
    tag += ` ${name}=${quote(value)}`;
  }
  return `${tag}>`;
}

// The nodes and the ready markup that stand between an element's tags.
function contents(element) {
  const root = state.shadowRoots.get(element) ?? element.shadowRoot;
  if (root) return [...adoptedStyles(root), ...root.childNodes];
  if (element === document.head) return [...startOfHead(), ...element.childNodes, ...endOfHead()];
  if (element === document.body) return [...element.childNodes, ...endOfBody()];
  switch (element.localName) {
    case "slot":
      return element.assignedNodes?.().length ? element.assignedNodes() : [...element.childNodes];
    case "style": // libraries add their rules to an empty one
      return [rawText(element.textContent || rulesOf(element.sheet))];
    case "script":
      return [rawText(element.textContent)];
    case "template":
      return [element.innerHTML];
    case "iframe":
      return [];
    default:
      return [...read(element, "childNodes")];
  }
}

function following(element) {
  const body = element.localName === "iframe" && element.contentDocument?.body;
  return body?.firstChild ? ["<div data-ringcrawl-frame>", ...body.childNodes, "</div>"] : [];
}

// Null if it is longer than `most` bytes. It keeps a stack of its own, since a DOM can be deeper than the engine's.
function snapshot(most) {
  let html = "<!DOCTYPE html>\n";
  for (const due = [document.documentElement]; due.length && html.length <= most; ) {
    const node = due.pop();
    if (typeof node === "string") {
      html += node;
      continue;
    }
    const type = node && read(node, "nodeType");
    if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) {
      html += escapeText(node.data);
    } else if (type === Node.ELEMENT_NODE && !isLeftOut(node)) {
      html += startTag(node);
      if (VOID.has(node.localName)) continue;
      const rest = [...contents(node), `</${node.localName}>`, ...following(node)];
      while (rest.length) due.push(rest.pop());
    }
  }
  const fits = html.length * 3 <= most || new TextEncoder().encode(html).length <= most;
  return fits ? `${html.toWellFormed()}\n` : null;
}
