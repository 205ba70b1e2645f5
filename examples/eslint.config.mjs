// Covers all JavaScript in the repository: "npm run lint" starts ESLint at its root.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["dist/", "out/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["runner/report/**"], languageOptions: { globals: globals.node } },
  { files: ["runner/report/**/*.js"], languageOptions: { globals: globals.browser } },
);
