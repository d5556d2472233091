import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { toolchain } from "./paths.ts"
import { collect, end, launch } from "./process.ts"
import { until } from "./until.ts"

export type Registry = {
  url: string
  /** The line of an `.npmrc` that logs in. Publishing needs it, and so does reading `@private/*`. */
  login: string
  /** Stores a package that holds an empty plugin. `source` runs when it is loaded. */
  add(manifest: { name: string; version: string; [field: string]: unknown }, source?: string): Promise<void>
  versions(name: string): Promise<string[]>
  stop(): Promise<void>
}

/** A real Verdaccio on loopback, with no uplink. */
export async function startRegistry(): Promise<Registry> {
  const folder = mkdtempSync(join(tmpdir(), "ultra-registry-"))
  const config = {
    storage: "storage",
    auth: { htpasswd: { file: "htpasswd" } },
    uplinks: {},
    web: { enable: false },
    packages: {
      "@private/*": { access: "$authenticated", publish: "$authenticated" },
      "**": { access: "$all", publish: "$authenticated" },
    },
  }
  const start = `require(process.argv[1]).runServer(process.argv[2]).then((app) => {
    const server = app.listen(0, "127.0.0.1", () => console.log("port " + server.address().port + "."))
  })`
  const file = join(folder, "config.yaml")
  writeFileSync(file, JSON.stringify({ ...config, log: { type: "stdout", level: "fatal" } }))
  const child = launch(["node", "-e", start, join(toolchain, "verdaccio"), file], folder, {
    PATH: process.env.PATH ?? "",
    HOME: folder,
  })
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)]
  const port = await until(() => {
    if (child.exitCode !== null) throw new Error(`Verdaccio exited: ${stdout()}${stderr()}`)
    return stdout().match(/port (\d+)\./)?.[1]
  })
  const url = `http://127.0.0.1:${port}/`

  const headers: Record<string, string> = { "content-type": "application/json" }
  const put = async (path: string, body: object): Promise<any> => {
    const response = await fetch(url + path, { method: "PUT", headers, body: JSON.stringify(body) })
    if (!response.ok) throw new Error(`PUT ${path}: ${await response.text()}`)
    return response.json()
  }
  const { token } = await put("-/user/org.couchdb.user:tester", { name: "tester", password: crypto.randomUUID() })
  headers.authorization = `Bearer ${token}`

  return {
    url,
    login: `//127.0.0.1:${port}/:_authToken=${token}`,
    async add(fields, source = "") {
      const manifest = { type: "module", exports: "./index.js", ...fields }
      const { name, version } = manifest
      const files = {
        "package/package.json": JSON.stringify(manifest),
        "package/index.js": `${source}\nexport default { id: ${JSON.stringify(name)}, server: async () => ({}), setup() {} }`,
      }
      const tarball = Buffer.from(await new Bun.Archive(files, { compress: "gzip" }).bytes())
      const attachment = `${name.split("/").at(-1)}-${version}.tgz`
      const dist = { shasum: Bun.SHA1.hash(tarball, "hex"), tarball: `${url}${name}/-/${attachment}` }
      await put(name.replace("/", "%2f"), {
        name,
        "dist-tags": { latest: version },
        versions: { [version]: { ...manifest, dist } },
        _attachments: { [attachment]: { data: tarball.toString("base64"), length: tarball.length } },
      })
    },
    async versions(name) {
      const response = await fetch(url + name.replace("/", "%2f"), { headers })
      return Object.keys(((await response.json()) as any).versions ?? {})
    },
    async stop() {
      await end(child, "SIGKILL")
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
