import js from "@eslint/js";
import globals from "globals";

const NODE_FILES = [
  "clients/js/{scripts,test}/**",
  "clients/{conformance,cpp}/**",
  "clients/csharp/**/*.mjs",
  "web/test/**",
  "tools/**",
  "examples/three/serve.js",
  "examples/frontier-tools/**",
  "loadtest/compare/**",
];
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["clients/js/types"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["clients/js/src/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: NODE_FILES, languageOptions: { globals: globals.nodeBuiltin } },
  {
    files: ["web/**", "examples/three/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "What players write stays text." })),
      ],
    },
  },
];
