// api - talk to `ringcrawl serve`. The token moves from the link to this tab's storage, where no other origin
// can read it; a cookie would go to every port of the host.

import { byId } from "./dom.js";

const tokenIn = text => new URLSearchParams(text.split("?")[1]).get("token");

if (tokenIn(location.search)) {
  sessionStorage.setItem("token", tokenIn(location.search));
  history.replaceState(null, "", location.pathname);
}

byId("unlock").onsubmit = event => {
  event.preventDefault();
  const typed = byId("token").value.trim();
  sessionStorage.setItem("token", encodeURIComponent(tokenIn(typed) || typed));
  byId("token").value = "";
  byId("unlock").hidden = true;
};

export class NeedsToken extends Error {}

async function call(method, name, parameters) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/${name}?${new URLSearchParams(parameters)}`, { method, headers });
  if (response.status === 401) {
    // A token that was typed meanwhile has not been tried yet.
    if (token === sessionStorage.getItem("token")) byId("unlock").hidden = false;
    throw new NeedsToken("This needs the token.");
  }
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const get = (name, parameters = {}) => call("GET", name, parameters);
export const post = (name, parameters = {}) => call("POST", name, parameters);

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
