// For all JavaScript and TypeScript of the repository. Run ESLint from its root, with --config.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist/", "test/clients/generated/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/assets/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { ignores: ["**/assets/*.js"], languageOptions: { globals: globals.node } },
  { files: ["**/*.{ts,mts}"], extends: [typescript.configs.strict] },
  { files: ["test/clients/typescript/*.ts"], rules: { "@typescript-eslint/consistent-type-assertions": ["error", { assertionStyle: "never" }] } },
);
