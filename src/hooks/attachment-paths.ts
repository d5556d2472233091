import attachedText from "../../rules/attached.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { copyAttachments } from "../prompt/attachments.ts"
import type { Hook } from "./hook.ts"

/** Gives the images and PDFs of a message paths, since a brief can hold only text. */
export const attachmentPaths: Hook = {
  name: "attachment-paths",
  async message({ sessionID, fromUser, attachments, notes }) {
    const paths = fromUser ? await copyAttachments(sessionID, attachments) : []
    return paths.length > 0 ? { notes: [...notes, fill(attachedText, { paths: paths.join(", ") })] } : undefined
  },
}
