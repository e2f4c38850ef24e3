// hooks - watch what a page does, and stop it from leaving, asking questions or opening windows.
//
// The files of this folder run as one function in every document, before the page's own scripts.

/* exported real, Event, Math, Node, Number, TextEncoder */

const NAME = "__ringcrawl";

// A page may use these names for things of its own, such as `class Node` or `var URL = "..."`.
const { Event, Map, Math, Node, Number, Reflect, Set, String, TextEncoder, URL } = window;

// Frames of the same origin share the state of the page, so that it settles with them. Others are left alone.
let state;
try {
  state = window === top ? newState() : top[NAME].state;
} catch {
  state = newState();
}

function newState() {
  return {
    changes: 0, // to the DOM
    onChange: null,
    unfinished: 0, // promises and IndexedDB requests that are sure to end
    wantsFrame: false,
    hasWorkers: false,
    hasDatabase: false,
    listensToScroll: false,
    unseen: new Set(), // elements that wait to come into view
    roots: new Set(), // documents and shadow roots
    shadowRoots: new WeakMap(), // by their hosts, with the closed ones
    targets: new Set(), // URLs that the page tried to open
    forward: null, // the first of those that would have replaced it
    fonts: new Set(),
    images: new Map(), // those that wait to load, each with the source for which it has been told so
    timers: new Set(),
    skipped: 0, // milliseconds by which the page's clock is ahead
  };
}

// Calls `hook(original, self, args)` in place of a method. The page still sees a native function.
function wrap(owner, name, hook) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: hook });
}

// The same for a constructor, with `hook(original, args, subclass)`.
function wrapClass(name, hook) {
  if (window[name]) window[name] = new Proxy(window[name], { construct: hook });
}

// Calls `note(result, self, args)` after each call of a method.
function after(owner, name, note) {
  wrap(owner, name, (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    note(result, self, args);
    return result;
  });
}

// The clock and the timers as they were before timers.js and the page changed them.
const real = {
  now: performance.now.bind(performance),
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  cancelAnimationFrame: cancelAnimationFrame.bind(window),
  postTask: scheduler.postTask.bind(scheduler),
  Promise,
};

// Changes that can add text or links. An animation of styles is not one.
const observer = new MutationObserver(() => {
  state.changes++;
  state.onChange?.();
});
function observe(root) {
  state.roots.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["href", "src"] });
}
observe(document);
after(Element.prototype, "attachShadow", (root, host) => {
  state.shadowRoots.set(host, root);
  observe(root);
});

// Work that goes on outside the page's thread, and that no request shows.
function begin() {
  let isOpen = true;
  state.unfinished++;
  return () => {
    state.unfinished -= isOpen;
    isOpen = false;
  };
}

for (const [owner, names] of [
  [Response.prototype, ["json", "text", "arrayBuffer", "blob", "bytes"]],
  [Blob.prototype, ["text", "arrayBuffer"]],
  [WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]],
  [window.SubtleCrypto?.prototype, ["digest", "decrypt", "importKey", "deriveKey", "sign", "verify"]],
]) {
  for (const name of names) {
    after(owner, name, (promise) => {
      const end = begin();
      promise.then(end, end);
    });
  }
}

function untilEvent(target, ...types) {
  const end = begin();
  for (const type of types) target.addEventListener(type, end);
}

after(IDBFactory.prototype, "open", (request) => {
  state.hasDatabase = true;
  untilEvent(request, "success", "error", "blocked");
});
after(IDBDatabase.prototype, "transaction", (transaction) => untilEvent(transaction, "complete", "abort"));
after(window.CacheStorage?.prototype, "open", () => (state.hasDatabase = true));
wrapClass("Worker", (...how) => ((state.hasWorkers = true), Reflect.construct(...how)));

// Whether scrolling could bring more.
after(EventTarget.prototype, "addEventListener", (_, __, [type]) => {
  state.listensToScroll ||= type === "scroll" || type === "scrollend";
});
after(IntersectionObserver.prototype, "observe", (_, __, [element]) => {
  state.listensToScroll = state.wantsFrame = true;
  state.unseen.add(element);
});
after(IntersectionObserver.prototype, "unobserve", (_, __, [element]) => state.unseen.delete(element));

// Where the page wants to go becomes a link, and the page stays.
navigation.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument || window !== top) return;
  event.preventDefault();
  if (event.formData || event.navigationType === "reload") return;
  state.targets.add(event.destination.url);
  state.forward ??= event.destination.url;
});
wrap(window, "open", (_, __, [url]) => (url && state.targets.add(URL.parse(url, document.baseURI)?.href), null));
wrapClass("FontFace", (original, args, subclass) => {
  for (const [, url] of String(args[1]).matchAll(/url\(\s*["']?([^"')]+)/g)) state.fonts.add(url);
  return Reflect.construct(original, args, subclass);
});
for (const name of ["back", "forward", "go"]) wrap(History.prototype, name, () => {});
for (const name of ["alert", "print", "close"]) wrap(window, name, () => {});
wrap(window, "confirm", () => false);
wrap(window, "prompt", () => null);

// The browser has no network, but the page's requests are answered. A service worker would outlive the page.
Object.defineProperty(Navigator.prototype, "onLine", { get: () => true });
delete Navigator.prototype.serviceWorker;
delete window.SharedWorker;

// Each page starts as on a first visit, whichever pages the tab has shown before.
if (window === top) {
  window.name = "";
  try {
    localStorage.clear();
    sessionStorage.clear();
  } catch {
    // about:blank has no storage.
  }
}
