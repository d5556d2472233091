import type { VNode } from "preact"
import type { RunView, TaskView } from "../../run-view.ts"
import { post } from "../client.ts"
import { submitted } from "../dialogs.tsx"
import { useKeys } from "../hooks.ts"
import { subjectPath } from "./subject.ts"

export function MessageButton({ run, state }: { run: RunView; state: TaskView }): VNode | null {
  const { task, outcome, items } = state
  const listens = run.status === "running" && !outcome && !task.remote
  const write = (): Promise<void> =>
    submitted(
      `Message to ${task.id}`,
      <label>
        {items ? "Each of its tasks that has not ended" : "Its agent"} reads this at its next step. Ctrl+Enter sends.
        <textarea name="message" rows={5} required autofocus onKeyDown={sendOnControlEnter} />
      </label>,
      "Send",
      async (form) => (await post(`${subjectPath(run, task.id)}/message`, { message: form.get("message") })).done,
    )
  useKeys({ m: () => listens && write() })
  return listens ? (
    <button type="button" onClick={write}>
      Message…
    </button>
  ) : null
}

export function Messages({ state: { steering, outcome } }: { state: TaskView }): VNode {
  const unheard = outcome ? "Message not delivered" : "Message on its way"
  return (
    <>
      {steering.map(({ id, message, heard }) => (
        <p key={id} class="note">
          <b>{heard ? "Message delivered" : unheard}: </b>
          {message}
        </p>
      ))}
    </>
  )
}

function sendOnControlEnter(event: KeyboardEvent): void {
  const { form } = event.target as HTMLTextAreaElement
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
    form?.querySelector<HTMLElement>("[type=submit]")?.click()
}
