// timers - a clock for the page that can skip ahead, so that nobody waits for its timers.
//
// A short timer runs by itself, as usual. A long one runs only when settle.js skips to it, which it does while no
// request is open. So a page's own time-outs never expire while the spider is being polite to its host.
//
// A call of requestAnimationFrame() is a short timer too. Scripts animate by the clock, so a fade ends in a few skips.

/* global state, real, wrap, wrapClass */
/* exported nextTimer, skipTo, runEndlessFrames, allowTicks, stopTimers */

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

const frames = new Map(); // this document's requests for an animation frame, by id
let runningFrame = null;

function cancelFrame(id) {
  real.cancelAnimationFrame(frames.get(id)?.handle ?? 0);
  state.timers.delete(frames.get(id));
  frames.delete(id);
}

// Frames that request one another are one animation. Once it has been skipped to, it gets no more of the browser's
// frames, each of which costs a layout and a paint. If it outlasts `until`, it is taken to be endless.
function requestFrame(callback) {
  const id = ++lastId;
  const frame = { isFrame: true, due: now() + SHORT, until: runningFrame?.until ?? state.skipped + LONGEST };
  frame.run = () => {
    cancelFrame(id);
    if (state.isOver) return;
    runningFrame = frame;
    try {
      callback(now());
    } finally {
      runningFrame = null;
    }
  };
  if (!runningFrame || !isSkipping) {
    frame.handle = real.requestAnimationFrame(frame.run);
    state.wantsFrame = true;
  }
  frames.set(id, frame);
  state.timers.add(frame);
  return id;
}

wrap(window, "requestAnimationFrame", (_, __, [callback]) => requestFrame(callback));
wrap(window, "cancelAnimationFrame", (_, __, [id]) => cancelFrame(Number(id)));

const realDate = Date.now;
const date = () => realDate() + Math.floor(state.skipped);
wrap(Date, "now", date);
wrapClass("Date", (original, args, subclass) => Reflect.construct(original, args.length ? args : [date()], subclass));
Date.prototype.constructor = Date;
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

function wantedUntil(timer) {
  if (timer.isFrame) return Math.max(ticksUntil, Math.min(timer.until, timersUntil));
  return timer.repeats ? ticksUntil : timersUntil;
}

// The timer that is due first, of those that are still skipped to.
function nextTimer() {
  let first;
  for (const timer of state.timers) {
    if (state.skipped < wantedUntil(timer) && !(first?.due <= timer.due)) first = timer;
  }
  return first;
}

function runEarly(timer) {
  isSkipping = true;
  try {
    timer.run();
  } catch (error) {
    reportError(error);
  }
  isSkipping = false;
}

function skipTo(timer) {
  state.skipped += Math.max(timer.due - now(), 1);
  runEarly(timer);
}

// A library may do all its work in one endless loop, so that loop still gets a turn in each step.
function runEndlessFrames() {
  for (const timer of [...state.timers]) {
    if (timer.isFrame && state.skipped >= wantedUntil(timer) && state.timers.has(timer)) runEarly(timer);
  }
}

function stopTimers() {
  state.isOver = true;
}
