import type { Figure } from "./figure.ts"
import { type Installed, installOurs, installSlim } from "./packages.ts"

const LIMIT_MB = 80

export async function run(): Promise<Figure[]> {
  const [ours, slim] = await Promise.all([installOurs().then(megabytes), installSlim().then(megabytes)])
  const figure = "Installed size with dependencies, against slim"
  return [{ figure, ours, reference: slim, unit: "MB", target: LIMIT_MB / slim }]
}

async function megabytes({ modules }: Installed): Promise<number> {
  return Number.parseInt(await Bun.$`du -sk ${modules}`.text(), 10) / 1024
}
