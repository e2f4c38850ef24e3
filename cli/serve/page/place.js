// place - where the reader is: the tab, the search, the page of a list, and how far down the window is scrolled.
// It is kept in the URL's fragment and the browser's history, so a reload, Back and a copied link return there.

const SAVE_MILLISECONDS = 150;

const listeners = [];
let wantedTop = history.state?.top; // where to scroll to once the page has grown tall enough, or undefined
let restored = {}; // the top that was reached so far, and the page's height then
let saveTimer;

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Calls `listener` now, and whenever the place changes.
export function onPlace(listener) {
  listeners.push(listener);
  listener(place());
}

function saveScroll() {
  clearTimeout(saveTimer);
  if (wantedTop === undefined) history.replaceState({ top: scrollY }, "");
}

function restoreScroll() {
  if (wantedTop === undefined) return;
  scrollTo(0, wantedTop);
  restored = { top: scrollY, height: document.documentElement.scrollHeight };
}

const fragmentOf = members => `#${new URLSearchParams(Object.entries(members).filter(([, value]) => value))}`;

// Goes to a new place, from which Back returns. The span of the charts stays, unless it is given.
export function go(members) {
  const fragment = fragmentOf({ span: place().span, ...members });
  wantedTop = undefined;
  saveScroll();
  if (fragment !== location.hash) history.pushState({ top: scrollY }, "", fragment);
  listeners.forEach(listener => listener(place()));
}

// Notes a detail of the present place, with no new entry in the history.
export const amend = members => history.replaceState(history.state, "", fragmentOf({ ...place(), ...members }));

// The browser would restore the scroll position before the lists have arrived, when the page is still short.
history.scrollRestoration = "manual";
new ResizeObserver(restoreScroll).observe(document.body);
for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (wantedTop = undefined));

addEventListener("scroll", () => {
  // A page that changes its height moves the window too. Any other move is the reader's.
  if (document.documentElement.scrollHeight === restored.height && scrollY !== restored.top) wantedTop = undefined;
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveScroll, SAVE_MILLISECONDS);
});
addEventListener("beforeunload", saveScroll);
addEventListener("popstate", () => {
  clearTimeout(saveTimer);
  wantedTop = history.state?.top;
  listeners.forEach(listener => listener(place()));
  restoreScroll();
});
