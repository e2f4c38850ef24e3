// chromium - run a script's work in a headless Chromium that can reach only files and 127.0.0.1.
const { execFileSync } = require("child_process");
const { chromium } = require("playwright-core");

// Prints a line of JSON for each row that `work(page)` gives. The browser is $CHROMIUM, or else on the PATH.
exports.report = async (work) => {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(0); // the test has the only time limit
    for await (const row of work(page)) console.log(JSON.stringify(row));
  } finally {
    await browser.close();
  }
};

// What a reader sees, and whether styles and images have arrived.
exports.describe = (frame) =>
  frame.evaluate(() => ({
    title: document.title,
    text: document.body.innerText,
    color: getComputedStyle(document.body).color,
    images: [...document.images].filter((image) => image.naturalWidth > 0).length,
  }));
