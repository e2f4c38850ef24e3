// `make lint` finds these packages through NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // These are joined into one function.
  {
    files: ["renderd/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["tests/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
