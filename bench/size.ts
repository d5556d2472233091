import type { Figure } from "./figure.ts"
import { type Installed, installOurs, installSlim } from "./packages.ts"

const LIMIT_MB = 80

export async function run(): Promise<Figure[]> {
  const [ours, slim] = await Promise.all([installOurs().then(megabytes), installSlim().then(megabytes)])
  const figure = `Installed size with dependencies, against ${LIMIT_MB} MB`
  return [{ figure, ours, slim, reference: LIMIT_MB, unit: "MB", target: 1 }]
}

async function megabytes({ modules }: Installed): Promise<number> {
  return Number.parseInt(await Bun.$`du -sk ${modules}`.text(), 10) / 1024
}
