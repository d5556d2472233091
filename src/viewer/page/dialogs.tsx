import { type ComponentChildren, render, type VNode } from "preact"
import { useState } from "preact/hooks"
import { messageOf } from "../../base/errors.ts"

const NOTICE_MS = { least: 4000, perCharacter: 100 }

const KEYS = [
  ["r  s", "Runs, sessions"],
  ["J  K", "Next, previous run or session"],
  ["j  k", "Next, previous task or request"],
  ["1  2  3  4  5", "Choose a tab"],
  ["]  [", "Ten requests down, up"],
  ["f  o", "Follow the newest request, go to the oldest"],
  ["f", "Filter the runs"],
  ["o  v  w  c", "Overview, review, whole job, compare attempts"],
  ["n  N", "Next, previous task that needs a look, or file in a review"],
  ["a  u  d", "Apply, undo, discard"],
  ["R", "Resume the run"],
  ["m", "Send the task a message"],
  ["x", "Cancel the task"],
  ["/", "Search the traces"],
  ["t", "Light or dark"],
  ["?", "This list"],
]

/** Runs an action and tells the user how it went. A failure stays until it is dismissed. */
export async function attempt(action: () => Promise<string | undefined>): Promise<void> {
  const outcome = await action().then(
    (text) => ({ text, failed: false }),
    (error) => ({ text: messageOf(error), failed: true }),
  )
  if (!outcome.text) return
  const notice = Object.assign(document.createElement("button"), {
    className: outcome.failed ? "notice failure" : "notice",
    textContent: outcome.text,
    title: "Dismiss",
    onclick: () => notice.remove(),
  })
  document.getElementById("notices")?.replaceChildren(notice)
  if (outcome.failed) return
  setTimeout(() => notice.remove(), Math.max(NOTICE_MS.least, outcome.text.length * NOTICE_MS.perCharacter))
}

/** Resolves with the value of the button that closed it. */
function showDialog(title: string, content: ComponentChildren): Promise<string> {
  const dialog = document.body.appendChild(Object.assign(document.createElement("dialog"), { ariaLabel: title }))
  render(
    <form method="dialog">
      <h2>{title}</h2>
      {content}
    </form>,
    dialog,
  )
  dialog.showModal()
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove()
      resolve(dialog.returnValue)
    }
  })
}

export function confirmed(question: string, detail: ComponentChildren, action: string): Promise<boolean> {
  return agreed(question, typeof detail === "string" ? <p>{detail}</p> : detail, action, { decline: "Keep it" })
}

/** The way out has the focus, so that a stray Enter changes nothing. */
export async function agreed(
  question: string,
  detail: ComponentChildren,
  action: string,
  { decline = "Not now", isDangerous = true } = {},
): Promise<boolean> {
  const content = (
    <>
      {detail}
      <footer>
        <button type="submit" autofocus>
          {decline}
        </button>
        <button type="submit" class={isDangerous ? "danger solid" : "solid"} value="yes">
          {action}
        </button>
      </footer>
    </>
  )
  return (await showDialog(question, content)) === "yes"
}

type Submit = (form: FormData) => Promise<string>

/** A form that stays open, with what was typed, until `submit` succeeds. That gives what to tell the user. */
export async function submitted(
  title: string,
  fields: ComponentChildren,
  action: string,
  submit: Submit,
): Promise<void> {
  const content = (
    <>
      {fields}
      <Submitting action={action} submit={submit} />
    </>
  )
  await showDialog(title, content)
}

function Submitting({ action, submit }: { action: string; submit: Submit }): VNode {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: true; error?: string }>({})
  const send = async (event: Event): Promise<void> => {
    event.preventDefault()
    const form = (event.currentTarget as HTMLButtonElement).form as HTMLFormElement
    if (isBusy || !form.reportValidity()) return
    setState({ isBusy: true })
    await attempt(async () => {
      try {
        const done = await submit(new FormData(form))
        form.closest("dialog")?.close()
        return done
      } catch (failure) {
        if (!form.isConnected) throw failure
        return void setState({ error: messageOf(failure) })
      }
    })
  }
  return (
    <>
      {error && (
        <p class="note failure" role="alert">
          {error}
        </p>
      )}
      <footer>
        <button type="button" onClick={({ currentTarget }) => currentTarget.closest("dialog")?.close()}>
          Close
        </button>
        <button type="submit" class="solid" aria-busy={isBusy} onClick={send}>
          {isBusy ? "Waiting…" : action}
        </button>
      </footer>
    </>
  )
}

export function showKeys(): void {
  const row = ([keys = "", meaning]: string[]): VNode => (
    <div key={keys}>
      <dt>
        {keys.split("  ").map((key) => (
          <kbd key={key}>{key}</kbd>
        ))}
      </dt>
      <dd>{meaning}</dd>
    </div>
  )
  void showDialog(
    "Keyboard",
    <>
      <dl class="keys">{KEYS.map(row)}</dl>
      <footer>
        <button type="submit">Close</button>
      </footer>
    </>,
  )
}
