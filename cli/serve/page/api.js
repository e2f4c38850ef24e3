// api - talk to `ringcrawl serve`.

import { askForToken, currentToken, headersFor } from "./token.js";

const USUAL_SECONDS = 30;

export class NeedsToken extends Error {}

// A server that hangs keeps its connections open, so only a time limit shows it.
async function call(method, name, parameters, seconds) {
  const token = currentToken();
  const request = { method, headers: headersFor(token), signal: AbortSignal.timeout(seconds * 1000) };
  const response = await fetch(`api/${name}?${new URLSearchParams(parameters)}`, request).catch(error => {
    throw error.name === "TimeoutError" ? new Error(`Nothing came for ${seconds} s`) : error;
  });
  if (response.status === 401) {
    // A token that was typed meanwhile has not been tried yet.
    if (token === currentToken()) askForToken({ byReader: method === "POST" });
    throw new NeedsToken("This needs the token.");
  }
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const get = (name, parameters = {}, seconds = USUAL_SECONDS) => call("GET", name, parameters, seconds);
export const post = (name, parameters = {}) => call("POST", name, parameters, USUAL_SECONDS);

// Runs `step` again and again while the tab is visible, one at a time. It gives the milliseconds to the next.
// Returns a function that brings the next one forward.
export function poll(step) {
  let hurried = false;
  let wake = () => {};
  (async () => {
    for (;;) {
      hurried = false;
      const wait = document.hidden ? 60000 : await step().catch(() => 2000);
      if (hurried) continue;
      await new Promise(resolve => {
        wake = resolve;
        setTimeout(resolve, wait);
      });
    }
  })();
  const hurry = () => {
    hurried = true;
    wake();
  };
  document.addEventListener("visibilitychange", hurry);
  return hurry;
}
