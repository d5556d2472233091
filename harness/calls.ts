import type { HostVersion } from "./driver.ts"

/** A tool call. The hosts name their built-in tools differently, so it is spelled out only when it is sent. */
export type ToolCall = (host: HostVersion) => { name: string; args: unknown }

export function call(name: string, args: unknown = {}): ToolCall {
  return () => ({ name, args })
}

function fileCall(name: string, path: string, args: object): ToolCall {
  return (host) => ({ name, args: { [host === 1 ? "filePath" : "path"]: path, ...args } })
}

export function read(path: string): ToolCall {
  return fileCall("read", path, {})
}

export function write(path: string, content: string): ToolCall {
  return fileCall("write", path, { content })
}

export function edit(path: string, oldString: string, newString: string): ToolCall {
  return fileCall("edit", path, { oldString, newString })
}

/** What GPT-5 models get in place of `write` and `edit`. */
export function patch(...lines: string[]): ToolCall {
  const patchText = ["*** Begin Patch", ...lines, "*** End Patch"].join("\n")
  return (host) => ({ name: host === 1 ? "apply_patch" : "patch", args: { patchText } })
}

export function shell(command: string): ToolCall {
  return (host) =>
    host === 1 ? { name: "bash", args: { command, description: command } } : { name: "shell", args: { command } }
}

/** The host's own delegation tool. */
export function task(agent: string, prompt: string): ToolCall {
  return (host) =>
    host === 1
      ? { name: "task", args: { subagent_type: agent, description: agent, prompt } }
      : { name: "subagent", args: { agent, description: agent, prompt } }
}
