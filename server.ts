// OpenCode 2.1 looks for this file in a plugin's folder, and does not read package.json.
export { default } from "./src/index.ts"
