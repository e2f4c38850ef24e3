// token - keep the token, and ask for it. It moves from the link to this tab's storage, where no other origin
// can read it; a cookie would go to every port of the host.

import { byId, update } from "./dom.js";

const WRONG = "That is not the token. Each start of ringcrawl serve makes a new one.";
const CHECK_MILLISECONDS = 10000;

let wasClosed = false;

const tokenIn = text => new URLSearchParams(text.split("#")[0].split("?")[1]).get("token");

export const currentToken = () => sessionStorage.getItem("token");

export const headersFor = token => (token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {});

// Once the reader has closed the form, it opens again only for something that the reader does.
export function askForToken({ byReader }) {
  if (!byId("unlock").hidden || (wasClosed && !byReader)) return;
  update(byId("unlock-error"), currentToken() ? WRONG : "");
  byId("unlock").hidden = false;
  if (byReader) byId("token").focus();
}

function close() {
  wasClosed = true;
  byId("token").value = "";
  byId("unlock").hidden = true;
}

async function isAccepted(token) {
  const signal = AbortSignal.timeout(CHECK_MILLISECONDS);
  return (await fetch("api/token", { method: "POST", headers: headersFor(token), signal })).ok;
}

async function submit(event) {
  event.preventDefault();
  const typed = byId("token").value.trim();
  const token = tokenIn(typed) || typed;
  update(byId("unlock-error"));
  const accepted = await isAccepted(token).catch(() => null);
  if (accepted) {
    sessionStorage.setItem("token", token);
    close();
    wasClosed = false;
  } else {
    update(byId("unlock-error"), accepted === null ? "ringcrawl serve does not answer." : WRONG);
    byId("token").select();
  }
}

export function startToken() {
  byId("unlock").onsubmit = submit;
  byId("unlock-cancel").onclick = close;
  byId("enter-token").onclick = () => askForToken({ byReader: true });
  addEventListener("keydown", event => {
    if (event.key === "Escape" && !byId("unlock").hidden) close();
  });
  const given = tokenIn(location.search);
  if (!given) return;
  sessionStorage.setItem("token", given);
  history.replaceState(history.state, "", location.pathname + location.hash);
  isAccepted(given).then(accepted => accepted || askForToken({ byReader: false }), () => {});
}
