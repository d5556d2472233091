import type { VNode } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { Action } from "../../../engine/actions/actions.ts"
import type { Choices, Handled } from "../../routes/decisions.ts"
import type { RunView } from "../../run-view.ts"
import { post, useApi } from "../client.ts"
import { agreed, attempt } from "../dialogs.tsx"
import { useKeys } from "../hooks.ts"
import { Fold, Text } from "../widgets.tsx"
import { subjectPath } from "./subject.ts"

const BUTTONS: Record<Action, { label: string; key: string }> = {
  apply: { label: "Apply", key: "a" },
  undo: { label: "Undo", key: "u" },
  discard: { label: "Discard", key: "d" },
}

/** A run that is running leaves nothing to choose. */
export function useChoices(run: RunView, task?: string): Choices {
  const path = run.status === "running" ? undefined : `${subjectPath(run, task)}/choices`
  return useApi<Choices>(path, "runs").data ?? { actions: [] }
}

/** The buttons for what can be done with a run's or a task's work. One set on a page may have the keys. */
export function Actions({ run, task, hasKeys }: { run: RunView; task?: string; hasKeys?: boolean }): VNode {
  const { actions } = useChoices(run, task)
  const kind = task === undefined ? "run" : "task"
  return <Buttons {...{ actions, kind, hasKeys }} path={subjectPath(run, task)} name={task} />
}

type ButtonsProps = { actions: Action[]; path: string; kind: string; name?: string; hasKeys?: boolean; after?(): void }

/** `path` is that of the run, task or job in the API. */
export function Buttons({ actions, path, kind, name = `this ${kind}`, hasKeys, after }: ButtonsProps): VNode {
  const [busy, setBusy] = useState<Action>()
  const shown = useRef<string>(undefined)
  useLayoutEffect(() => {
    shown.current = path
    return () => {
      shown.current = undefined
    }
  }, [path])
  const start = (action: Action): void => {
    if (busy) return
    setBusy(action)
    void act(action, `${path}/${action}`, name, () => shown.current === path).finally(() => {
      setBusy(undefined)
      after?.()
    })
  }
  useKeys(Object.fromEntries(hasKeys ? actions.map((action) => [BUTTONS[action].key, () => start(action)]) : []))
  return (
    <>
      {actions.map((action) => (
        <button key={action} type="button" aria-busy={action === busy} onClick={() => start(action)}>
          {BUTTONS[action].label} {kind}…
        </button>
      ))}
    </>
  )
}

function act(action: Action, path: string, name: string, isStillShown: () => boolean): Promise<void> {
  return attempt(async () => {
    const { says, paths } = await post<Handled>(path)
    // Git takes a while, and over another run's page the question would seem to be about that one.
    if (!isStillShown()) return undefined
    const { label } = BUTTONS[action]
    const content = (
      <>
        {says.split("\n").map((line) => (
          <p key={line} class={line.startsWith("Warning:") ? "note warning" : undefined}>
            {line}
          </p>
        ))}
        {paths.length > 0 && (
          <Fold label={`The ${plural(paths.length, "file")} in full`}>
            <Text code text={paths.join("\n")} />
          </Fold>
        )}
      </>
    )
    const question = `${label} ${name}?`
    if (!(await agreed(question, content, label, { isDangerous: action !== "apply" }))) return undefined
    return (await post<Handled>(path, { confirm: says })).done
  })
}
