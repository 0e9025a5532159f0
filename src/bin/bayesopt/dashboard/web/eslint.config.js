import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["vendor"] },
  js.configs.recommended,
  {
    files: ["page/*.js"],
    languageOptions: { globals: { ...globals.browser, Plot: "readonly" } },
    rules: {
      // Names and cells come from users' files, and must stay text.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
      "no-restricted-syntax": ["error", "TemplateElement[value.raw=/dangerouslySetInnerHTML/]"],
    },
  },
  {
    files: ["test/*.js", "vendor.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
