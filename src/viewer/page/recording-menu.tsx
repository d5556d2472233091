import type { VNode } from "preact"
import { plural } from "../../base/format.ts"
import type { Storage } from "../../trace/switches.ts"
import type { OtherSwitch, Status } from "../status.ts"
import { api, refresh, send } from "./client.ts"
import { attempt } from "./dialogs.tsx"

export function switchRecording(scope: "global" | "project", on: boolean, storage?: Storage): Promise<void> {
  return attempt(async () => {
    await send(api`/recording`, { method: "PUT", body: JSON.stringify({ scope, on, storage }) })
    refresh("recording")
    return undefined
  })
}

function stopRecording({ scope, key }: OtherSwitch): Promise<void> {
  return attempt(async () => {
    await send(api`/recording/${scope}/${key}`, { method: "DELETE" })
    refresh("recording")
    return undefined
  })
}

/** Such as "on" or "this project, 2 sessions". Undefined when nothing is recorded anywhere. */
export function whatIsTraced({ recording, elsewhere }: Status): string | undefined {
  if (recording.on.includes("global")) return "on"
  const others = [...Map.groupBy(elsewhere, ({ scope }) => scope)].map(([scope, { length }]) =>
    plural(length, scope === "project" ? "other project" : scope),
  )
  return [...(recording.on.length > 0 ? ["this project"] : []), ...others].join(", ") || undefined
}

export function RecordingMenu({ status }: { status: Status }): VNode {
  const { recording, project, elsewhere } = status
  const traced = whatIsTraced(status)
  const scopeSwitch = (scope: "global" | "project", label: string): VNode => {
    const checked = recording.on.includes(scope)
    return (
      <button type="button" role="switch" aria-checked={checked} onClick={() => switchRecording(scope, !checked)}>
        {label}
      </button>
    )
  }
  const chooseStorage = (event: Event): Promise<void> =>
    switchRecording(
      "project",
      recording.on.includes("project"),
      (event.currentTarget as HTMLSelectElement).value as Storage,
    )

  return (
    <>
      <button type="button" class={traced ? "recording on" : "recording"} popovertarget="recording-menu">
        Tracing {traced ?? "off"}
      </button>
      <div id="recording-menu" popover="auto">
        <h2>Record model requests</h2>
        {scopeSwitch("global", "Everywhere")}
        {scopeSwitch("project", `In ${project}`)}
        <label>
          Save its traces in
          <select value={recording.storage} onChange={chooseStorage}>
            <option value="global">my data folder</option>
            <option value="local">the project</option>
          </select>
        </label>
        <p>
          <code>{recording.folder}</code>
        </p>
        {elsewhere.length > 0 && <h2>Also being recorded</h2>}
        {elsewhere.map((other) => (
          <div key={other.key} class="line other-switch">
            <span class="count">{other.scope}</span>
            <span title={other.key}>{other.name}</span>
            <button type="button" aria-label={`Stop recording ${other.name}`} onClick={() => stopRecording(other)}>
              Stop
            </button>
          </div>
        ))}
      </div>
    </>
  )
}
