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
    const { imported, skipped, restored }: Imported = await (
      await send(api`/import`, { method: "POST", body: file })
    ).json()
    refresh("traces")
    go(href(["sessions", imported[0] ?? skipped[0]]))
    const added = restored ? ` Added ${plural(restored, "request")} to what you already had.` : ""
    const kept = skipped.length > 0 ? ` Left ${plural(skipped.length, "session")} that you already have in full.` : ""
    return `Imported ${plural(imported.length, "session")}.${added}${kept}`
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

export function deleteSession(session: Session, descendants: Session[]): Promise<void> {
  return attempt(async () => {
    const family = [session, ...descendants]
    const requests = family.reduce((sum, { totals }) => sum + totals.requests, 0)
    const children = descendants.length > 0 ? ` and ${plural(descendants.length, "child session")}` : ""
    const detail = (
      <>
        <p>
          This removes {plural(requests, "request")} of this session{children}. The conversation in OpenCode stays.
        </p>
        <ul class="doomed">
          {family.map(({ id, metadata, totals, folders }) => (
            <li key={id}>
              <b>{metadata.title || id}</b>, {plural(totals.requests, "request")}
              {folders.map((folder) => (
                <code key={folder}>{folder}</code>
              ))}
            </li>
          ))}
        </ul>
      </>
    )
    if (!(await confirmed("Delete this trace?", detail, "Delete"))) return undefined
    await send(api`/sessions/${session.ref}`, { method: "DELETE" })
    const [next] = await (await send(api`/sessions`)).json()
    refresh("traces")
    go(href(["sessions", next?.session.ref]), true)
    return "Deleted."
  })
}
