// timers - a clock for the page that can skip ahead, so that nobody waits for its timers.
//
// A short timer runs by itself, as usual. A long one runs only when settle.js skips to it, which it does while no
// request is open. So a page's own time-outs never expire while the spider is being polite to its host.

/* global state, real, wrap */
/* exported skipToNextTimer, allowTicks, stopTimers */

const SHORT = 250; // milliseconds
const LONGEST = 5000; // a timer that is set for longer never runs
const MOST_SKIPPED = 15000; // for timers that set one another without end

const now = () => real.now() + state.skipped;
const own = new Map(); // this document's timers, by id
let lastId = 0;
let isSkipping = false;

// What runs over and over is skipped to at most four times in a second of the page's clock.
function arm(timer) {
  timer.due = now() + (timer.repeats || isSkipping ? Math.max(timer.delay, SHORT) : timer.delay);
  if (timer.delay <= SHORT) timer.handle = real.setTimeout(timer.run, timer.delay);
  if (timer.delay <= LONGEST) state.timers.add(timer);
}

function disarm(timer) {
  real.clearTimeout(timer?.handle);
  state.timers.delete(timer);
}

function setTimer(repeats, [handler, delay, ...args]) {
  const id = ++lastId;
  const timer = { repeats, delay: Math.max(delay | 0, 0) };
  timer.run = () => {
    disarm(timer);
    if (state.isOver) return;
    if (repeats) arm(timer);
    else own.delete(id);
    if (typeof handler === "function") handler.apply(window, args);
    else (0, eval)(String(handler));
  };
  own.set(id, timer);
  arm(timer);
  return id;
}

function clearTimer(_, __, [id]) {
  disarm(own.get(Number(id)));
  own.delete(Number(id));
}

wrap(window, "setTimeout", (_, __, args) => setTimer(false, args));
wrap(window, "setInterval", (_, __, args) => setTimer(true, args));
wrap(window, "requestIdleCallback", (_, __, [callback]) =>
  setTimer(false, [callback, 1, { didTimeout: false, timeRemaining: () => 50 }]),
);
for (const name of ["clearTimeout", "clearInterval", "cancelIdleCallback"]) wrap(window, name, clearTimer);
wrap(Date, "now", (original) => original() + Math.floor(state.skipped));
wrap(Performance.prototype, "now", now);
wrap(AbortSignal, "timeout", () => new AbortController().signal);
Object.defineProperty(XMLHttpRequest.prototype, "timeout", { get: () => 0, set() {} });

let ticksUntil = LONGEST; // of skipped time, after which intervals are no longer skipped to
let timersUntil = MOST_SKIPPED;

// After a scroll, the page's timers get another second to notice it.
function allowTicks() {
  ticksUntil = Math.max(ticksUntil, state.skipped + 1000);
  timersUntil = Math.max(timersUntil, state.skipped + LONGEST);
}

// Runs the timer that is due first, and returns whether there was one.
function skipToNextTimer() {
  let first;
  for (const timer of state.timers) {
    const isWanted = state.skipped < (timer.repeats ? ticksUntil : timersUntil);
    if (isWanted && !(first?.due <= timer.due)) first = timer;
  }
  if (!first) return false;
  state.skipped += Math.max(first.due - now(), 1);
  isSkipping = true;
  try {
    first.run();
  } catch (error) {
    reportError(error);
  }
  isSkipping = false;
  return true;
}

function stopTimers() {
  state.isOver = true;
}
