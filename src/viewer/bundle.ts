import { createHash } from "node:crypto"
import { join } from "node:path"

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Crect width='16' height='16' rx='4' fill='%234f5bd5'/%3E%3Cpath d='M5 4v5a3 3 0 006 0V4' fill='none' stroke='white' stroke-width='2'/%3E%3C/svg%3E"

/** The tsconfig of the project that the package is installed in beats the bundler's options, and only a pragma beats it. */
const preactJsx: Bun.BunPlugin = {
  name: "preact-jsx",
  setup(build) {
    build.onLoad({ filter: /\.tsx$/ }, async ({ path }) => ({
      contents: `/* @jsxRuntime automatic @jsxImportSource preact */${await Bun.file(path).text()}`,
    }))
  },
}

/** The whole page as one document, and a policy that lets it run its own script and style and nothing else. */
export async function bundlePage(): Promise<{ html: string; policy: string }> {
  const { outputs } = await Bun.build({
    entrypoints: ["main.tsx", "styles/all.css"].map((file) => join(import.meta.dir, "page", file)),
    target: "browser",
    minify: true,
    jsx: { runtime: "automatic", development: false },
    plugins: [preactJsx],
  })
  const built = async (extension: string): Promise<string> =>
    (await outputs.find((output) => output.path.endsWith(extension))?.text()) ?? ""
  const script = (await built(".js")).replaceAll("</script", "<\\/script")
  const style = await built(".css")
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`

  return {
    html: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>opencode-ultra</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<body><script type="module">${script}</script></body>
</html>`,
    policy: `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  }
}
