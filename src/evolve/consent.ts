import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { isRefusal } from "../host/errors.ts"
import type { ToolCall } from "../host/port.ts"

type Permission = "evolve_apply" | "evolve_publish"

/** Installing and publishing cannot be taken back, so no rule or flag stands in for a person who is not there. */
export async function askUser(permission: Permission, patterns: string[], call: ToolCall, app: App): Promise<void> {
  if (app.host.headless) {
    throw new Error(
      `Nothing was done: ${permission} needs the user's permission, and nobody can give it in a headless run.`,
    )
  }
  await call.permit({ permission, patterns }).catch((error) => {
    if (!isRefusal(error))
      throw new Error(`Nothing was done: OpenCode could not ask for ${permission}. ${messageOf(error)}`)
    throw new Error(`Nothing was done: ${permission} was not permitted. Do not try another way. ${messageOf(error)}`)
  })
}
