import { read, write } from "../../harness/index.ts"
import type { Visit } from "./visit.ts"

export function rewrite(path: string, text: string) {
  return [read(path), write(path, text)]
}

export async function newestRun({ get }: Visit): Promise<string> {
  return (await get("/runs"))[0].id
}

/** The files whose diffs the page has, once it has any. */
export async function filesShown({ page }: Visit, within = "body"): Promise<string[]> {
  const names = page.locator(within).locator(".file > summary code")
  await names.first().waitFor()
  return names.allTextContents()
}

export async function post({ viewer }: Visit, path: string, body?: object, headers = {}) {
  const response = await viewer.request(path, { method: "POST", body: JSON.stringify(body), headers })
  return { status: response.status, ...((await response.json()) as any) }
}
