import type { VNode } from "preact"
import type { Storage } from "../../trace/switches.ts"
import type { Status } from "../routes/sessions.ts"
import { api, refresh, send } from "./client.ts"
import { attempt } from "./dialogs.tsx"

export function switchRecording(scope: "global" | "project", on: boolean, storage?: Storage): Promise<void> {
  return attempt(async () => {
    await send(api`/recording`, { method: "PUT", body: JSON.stringify({ scope, on, storage }) })
    refresh("recording")
    return undefined
  })
}

export function RecordingMenu({ status: { recording, project } }: { status: Status }): VNode {
  const on = recording.on.length > 0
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
      <button type="button" class={on ? "recording on" : "recording"} popovertarget="recording-menu">
        {on ? "Tracing on" : "Tracing off"}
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
        <p>
          A session switched on with <code>/trace on -s</code> records whatever is set here.
        </p>
      </div>
    </>
  )
}
