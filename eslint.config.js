import js from "@eslint/js";
import globals from "globals";

export default [
  {ignores: ["*", "!lit_exseqreg/"]},
  {
    files: ["lit_exseqreg/lit/client/*.js"],
    languageOptions: {globals: globals.browser},
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "prefer-const": "error",
      "max-lines": ["error", 400],
      // Users' text must stay text.
      "no-eval": "error",
      "no-restricted-properties": ["error", {property: "innerHTML"}, {property: "outerHTML"}],
    },
  },
];
