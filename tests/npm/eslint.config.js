// `make lint` finds these packages through NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // These are joined into one script.
  { files: ["renderd/**"], languageOptions: { sourceType: "script" } },
  { files: ["tests/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
