import { type ComponentChildren, render, type VNode } from "preact"
import { messageOf } from "../../base/errors.ts"

const NOTICE_MS = 4000

const KEYS = [
  ["r  s", "Runs, sessions"],
  ["J  K", "Next, previous run or session"],
  ["j  k", "Next, previous task or request"],
  ["n  N", "Next, previous task that failed, is held up or has a warning"],
  ["1  2  3  4  5", "Choose a tab"],
  ["]  [", "Ten requests down, up"],
  ["f  o", "Follow the newest request, go to the oldest"],
  ["f", "Filter the runs"],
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
  if (!outcome.failed) setTimeout(() => notice.remove(), NOTICE_MS)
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

export async function confirmed(question: string, detail: ComponentChildren, action: string): Promise<boolean> {
  const content = (
    <>
      {typeof detail === "string" ? <p>{detail}</p> : detail}
      <footer>
        <button type="submit">Keep it</button>
        <button type="submit" class="danger solid" value="yes">
          {action}
        </button>
      </footer>
    </>
  )
  return (await showDialog(question, content)) === "yes"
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
