import { plural } from "../../../base/format.ts"
import type { Imported } from "../../../trace/archive.ts"
import { ARCHIVE_LIMIT, MAX_ARCHIVE_BYTES } from "../../../trace/limits.ts"
import type { Session } from "../../../trace/sessions.ts"
import { api, refresh, send } from "../client.ts"
import { attempt, confirmed } from "../dialogs.tsx"
import { go, href } from "../route.ts"

export function importFile(file: File): Promise<void> {
  return attempt(async () => {
    if (file.size > MAX_ARCHIVE_BYTES) throw new Error(`${ARCHIVE_LIMIT}, and ${file.name} is larger.`)
    const { imported, skipped }: Imported = await (await send(api`/import`, { method: "POST", body: file })).json()
    refresh("traces")
    go(href(["sessions", imported[0] ?? skipped[0]]))
    const kept = skipped.length > 0 ? ` Left ${plural(skipped.length, "session")} that you already have.` : ""
    return `Imported ${plural(imported.length, "session")}.${kept}`
  })
}

export function exportSession({ ref, id }: Session): Promise<void> {
  return attempt(async () => {
    const response = await send(api`/sessions/${ref}/export`)
    const address = URL.createObjectURL(await response.blob())
    Object.assign(document.createElement("a"), { href: address, download: `${id}.trace.json` }).click()
    setTimeout(() => URL.revokeObjectURL(address), 60_000)
    const damaged = Number(response.headers.get("x-left-out"))
    return `Exported${damaged ? `, without ${plural(damaged, "damaged record")}` : ""}. It holds your prompts and code: read it before you share it.`
  })
}

export function deleteSession({ ref, id }: Session, descendants: number): Promise<void> {
  return attempt(async () => {
    const children = descendants > 0 ? `, and those of ${plural(descendants, "child session")}` : ""
    const detail = `This removes the trace of ${id}${children}. The conversation in OpenCode stays.`
    if (!(await confirmed("Delete this trace?", detail, "Delete"))) return undefined
    await send(api`/sessions/${ref}`, { method: "DELETE" })
    const [next] = await (await send(api`/sessions`)).json()
    refresh("traces")
    go(href(["sessions", next?.session.ref]), true)
    return "Deleted."
  })
}
