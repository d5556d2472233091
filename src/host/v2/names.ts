import { splitModel } from "../model-ref.ts"
import type { ModelChoice, Rule } from "../port.ts"

export type ModelRef = { providerID: string; id: string; variant?: string }
export type HostRule = { action: string; resource: string; effect: Rule["action"] }

const HOST_NAMES = new Map([
  ["bash", "shell"],
  ["task", "subagent"],
  ["apply_patch", "patch"],
])
const PORT_NAMES = new Map([...HOST_NAMES].map(([port, host]) => [host, port]))

/** OpenCode 2's name for a tool or permission. */
export function hostName(name: string): string {
  return HOST_NAMES.get(name) ?? name
}

export function portName(name: string): string {
  return PORT_NAMES.get(name) ?? name
}

export function hostRule({ permission, pattern, action }: Rule): HostRule {
  return { action: hostName(permission), resource: pattern, effect: action }
}

export function portRule({ action, resource, effect }: HostRule): Rule {
  return { permission: portName(action), pattern: resource, action: effect }
}

export function hostModel({ model, variant }: ModelChoice): ModelRef {
  const { providerID, modelID } = splitModel(model)
  return { providerID, id: modelID, ...(variant && { variant }) }
}

export function portModel({ providerID, id, variant }: ModelRef): ModelChoice {
  return { model: `${providerID}/${id}`, ...(variant && variant !== "default" && { variant }) }
}

export function sameModel(a?: ModelChoice, b?: ModelChoice): boolean {
  return a?.model === b?.model && a?.variant === b?.variant
}

/** The text among the parts of a message or a tool result. */
export function textOf(parts: { type: string; text?: string }[] = []): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
}
