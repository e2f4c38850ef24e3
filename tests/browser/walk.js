// walk FILE - open an offline copy from disk, and follow all its local links. A row for each page.
const { pathToFileURL } = require("url");
const { describe, report } = require("./chromium");

report(async function* (page) {
  let failed;
  page.on("requestfailed", (request) => failed.push(request.url()));
  page.on("console", (message) => message.type() === "error" && failed.push(message.text()));
  const urls = new Set([pathToFileURL(process.argv[2]).href]);
  for (const url of urls) {
    failed = [];
    await page.goto(url);
    const links = await page.$$eval("a[href]", (anchors) => anchors.map((anchor) => anchor.href.split("#")[0]));
    links.filter((link) => /^file:.*html$/.test(link)).forEach((link) => urls.add(link));
    yield { url, ...(await describe(page)), failed: failed.join("\n") };
  }
});
