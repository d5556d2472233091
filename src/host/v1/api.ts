import type { PluginInput } from "@opencode-ai/plugin"
import { messageOf } from "../../base/errors.ts"
import { splitModel } from "../model-ref.ts"
import type { Offer } from "../offer.ts"
import type { Host, ModelChoice } from "../port.ts"

/** Calls a route of the host's server, and rejects on a failing status. Session routes find their own directory. */
export type Api = (method: string, url: string, body?: unknown, query?: object) => Promise<any>

/** One instance of the plugin. The host starts one for each directory. */
export type Instance = { api: Api; host: Host; offer: Offer }

export type HostModel = { providerID: string; modelID: string; variant?: string }

/** The supplied client lacks the newer routes, so every call goes through its transport. */
export function createApi(client: PluginInput["client"]): Api {
  return async (method, url, body, query) => {
    // The server closes idle connections, and a call that meets that is reset. Not every route is safe to repeat.
    const headers = { "Content-Type": "application/json", Connection: "close" }
    const { data, error } = await (client as any)._client.request({ method, url, body, query, headers })
    if (error !== undefined) throw new Error(describeError(error), { cause: error })
    return data
  }
}

export function describeError(error: any): string {
  return error.data?.message ?? error.message ?? error.name ?? JSON.stringify(error)
}

/** For work that nothing waits for, or that must not fail the turn. */
export function logFailure(host: Host, what: string): (error: unknown) => void {
  return (error) => host.log("warn", `Could not ${what}: ${messageOf(error)}`)
}

export function toChoice({ providerID, modelID, variant }: HostModel): ModelChoice {
  const model = `${providerID}/${modelID}`
  return variant && variant !== "default" ? { model, variant } : { model }
}

export function toHostModel({ model, variant }: ModelChoice): HostModel {
  return { ...splitModel(model), variant }
}
