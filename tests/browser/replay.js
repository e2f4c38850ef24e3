// replay FILE.wacz URL... - replay pages in wabac.js, the reader inside ReplayWeb.page. A row for each.
const { once } = require("events");
const { readFileSync } = require("fs");
const { createServer } = require("http");
const { dirname, join } = require("path");
const { describe, report } = require("./chromium");

const [archive, ...urls] = process.argv.slice(2);
const files = {
  "/": ["text/html", Buffer.from("<iframe></iframe>")],
  "/sw.js": ["text/javascript", readFileSync(join(dirname(require.resolve("@webrecorder/wabac")), "sw.js"))],
  "/site.wacz": ["application/zip", readFileSync(archive)],
};

// With ranges the reader finds records through the index, as it does in a large archive.
function serve(request, response) {
  const [type, bytes] = files[request.url.split("?")[0]] ?? [];
  if (!bytes) return response.writeHead(404).end();
  const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
  const start = Number(range?.[1] ?? 0);
  const part = bytes.subarray(start, range?.[2] ? Number(range[2]) + 1 : undefined);
  response.writeHead(range ? 206 : 200, {
    "Accept-Ranges": "bytes",
    "Content-Type": type,
    "Content-Length": part.length,
    ...(range && { "Content-Range": `bytes ${start}-${start + part.length - 1}/${bytes.length}` }),
  });
  response.end(part);
}

// Runs in the page, and gives the archive's list of pages.
async function load() {
  const workers = navigator.serviceWorker;
  const next = (name, take) =>
    new Promise((resolve, reject) => workers.addEventListener(name, (event) => take(event.data, resolve, reject)));
  await Promise.all([next("controllerchange", (_, resolve) => resolve()), workers.register("/sw.js")]);
  const added = next("message", (data, resolve, reject) => {
    if (data.error) reject(new Error(data.error));
    if (data.msg_type === "collAdded") resolve();
  });
  workers.controller.postMessage({ msg_type: "addColl", name: "site", file: { sourceUrl: `${origin}/site.wacz` } });
  await added;
  return (await (await fetch("/w/api/c/site/pages")).json()).pages;
}

// Runs in the page.
function show(url) {
  const frame = document.querySelector("iframe");
  frame.src = `/w/site/mp_/${url}`;
  return new Promise((resolve) => (frame.onload = () => resolve()));
}

report(async function* (page) {
  const server = createServer(serve).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const pages = await page.evaluate(load);
  for (const url of urls) {
    await page.evaluate(show, url);
    const listed = pages.find((entry) => entry.url === url)?.title;
    yield { url, listed, ...(await describe(page.frames()[1])) };
  }
});
