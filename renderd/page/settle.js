// settle - lead a page, step by step, to where it has nothing more to show.
//
// tab.c calls step() whenever no request is open. Each step lets the page react, and then does one thing that could
// make it go on: it loads images, skips to a timer, ends the animations, or scrolls. When nothing is left to do,
// finish() gives the HTML.

/* global NAME, state, real, LONGEST, nextTimer, skipTo, runEndlessFrames, allowTicks, stopTimers */
/* global loadImages, snapshot */

const CONFIRM = 50; // milliseconds of quiet that show the page to be complete
const CONFIRM_IN_DOUBT = 500; // if it has workers, or still no text
const RESTLESS = 2000; // a DOM that changes for this long without a rest is a clock or an animation
const MOST_VISITS = 100; // to parts of the page that wait to be seen
const MOST_ENDINGS = 4; // of animations that start one another, as the slides of a carousel do
const ENDINGS_AFTER_SCROLL = 2;

const sleep = (duration) => new real.Promise((done) => real.setTimeout(done, duration));
const nextTask = () => real.postTask(() => {}, { priority: "background" });
const nextFrame = () => real.Promise.race([new real.Promise(real.requestAnimationFrame), sleep(1000)]).then(nextTask);

let restlessFor = 0;
let scrolls = 0;
let visits = 0;
let endingsLeft = MOST_ENDINGS;
let lastHeight = -1;
let isAtEnd = false;
let proposed; // the timer to skip to

// Waits for as long as `wait` takes, and returns whether the page was at rest all that time.
async function rests(wait) {
  const [changes, began] = [state.changes, real.now()];
  await wait();
  const isAtRest = changes === state.changes && !state.unfinished;
  if (!isAtRest) restlessFor += real.now() - began;
  return isAtRest || restlessFor > RESTLESS;
}

function react() {
  const wait = state.wantsFrame ? nextFrame : state.unfinished ? () => sleep(2) : nextTask;
  state.wantsFrame = false;
  return wait();
}

// Frames are skipped to in a row, with nothing painted. Any other timer may be the time-out of a request that has just
// begun, which only tab.c knows of. So it is only proposed here, and the next step skips to it if none has.
async function skipAhead() {
  if (!nextTimer()?.isFrame) return !!(proposed = nextTimer());
  while (nextTimer()?.isFrame) await skipTo(nextTimer()); // the wait lets the page's promises run
  return true;
}

const endsSoon = (animation) =>
  animation.playState === "running" && animation.playbackRate && animation.effect.getComputedTiming().endTime <= LONGEST;

// Ends the animations that the browser runs: those of CSS and of animate(). Their events come with the next frame.
function endAnimations() {
  const animations = endingsLeft ? [...state.roots].flatMap((root) => root.getAnimations()).filter(endsSoon) : [];
  if (!animations.length) return false;
  for (const animation of animations) animation.finish();
  endingsLeft--;
  state.wantsFrame = true;
  return true;
}

const moveOn = async () => loadImages() || (await skipAhead()) || endAnimations();

function panes(root = document, found = [document.scrollingElement ?? document.documentElement]) {
  for (const element of root.querySelectorAll("*")) {
    const overflows = element.scrollHeight > element.clientHeight + 1;
    if (overflows && /auto|scroll/.test(getComputedStyle(element).overflowY)) found.push(element);
    if (state.shadowRoots.has(element)) panes(state.shadowRoots.get(element), found);
  }
  return found;
}

// Brings the first element that waits to be seen into view. Those that are in view have been seen.
function visitUnseen() {
  for (const element of state.unseen) {
    state.unseen.delete(element);
    const { top, bottom } = element.getBoundingClientRect();
    if ((top >= innerHeight || bottom < 0) && visits++ < MOST_VISITS) {
      element.scrollIntoView({ behavior: "instant" });
      isAtEnd = false;
      return true;
    }
  }
  return false;
}

function scrollToEnd(all) {
  if (isAtEnd) return false;
  for (const pane of all) pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  isAtEnd = true;
  return true;
}

// Only a scroll after which the page has grown counts towards the limit.
function scrollOn(mostScrolls) {
  const listens = state.listensToScroll || window.onscroll || document.onscroll || document.querySelector("[onscroll]");
  if (!listens || scrolls > mostScrolls) return false;
  const all = panes();
  const height = all.reduce((sum, pane) => sum + pane.scrollHeight, 0);
  if (height !== lastHeight) {
    lastHeight = height;
    isAtEnd = false;
    // A frame comes first. An observer of a list's end hears only of changes, so it has to see the end leave the view.
    state.wantsFrame = true;
    return ++scrolls <= mostScrolls;
  }
  if (!visitUnseen() && !scrollToEnd(all)) return false;
  state.wantsFrame = true;
  restlessFor = Math.min(restlessFor, RESTLESS - CONFIRM);
  endingsLeft = Math.max(endingsLeft, ENDINGS_AFTER_SCROLL);
  allowTicks();
  return true;
}

// A change ends the wait, which has then failed. Not so on a restless page, whose changes say nothing.
function confirmation() {
  const isEmpty = !state.forward && (document.body?.innerText.length ?? 0) < 10;
  return new real.Promise((done) => {
    real.setTimeout(done, state.hasWorkers || isEmpty ? CONFIRM_IN_DOUBT : CONFIRM);
    state.onChange = restlessFor > RESTLESS ? null : done;
  }).then(nextTask);
}

// Returns "acted" or "quiet". After a quiet step in which no request began, the page has settled. `hasRequested` says
// whether one has begun since the last step did.
async function step(limits, hasRequested) {
  if (document.readyState === "loading") return sleep(5).then(() => "acted");
  if (proposed && proposed === nextTimer() && !hasRequested) skipTo(proposed);
  proposed = undefined;
  runEndlessFrames();
  while (!(await rests(react)));
  if ((await moveOn()) || scrollOn(limits.scrolls)) return "acted";
  return (await rests(confirmation)) && !(await moveOn()) ? "quiet" : "acted";
}

// Stops the page. `html` is null if it is too large, and absent if it is still loading.
function finish(limits) {
  stopTimers();
  window.fetch = () => new real.Promise(() => {});
  XMLHttpRequest.prototype.send = () => {};
  if (document.readyState === "loading") return {};
  return { html: snapshot(limits.size), isEndless: scrolls > limits.scrolls, hasDatabase: state.hasDatabase };
}

if (window === top) Object.defineProperty(window, NAME, { value: Object.freeze({ state, step, finish }) });
