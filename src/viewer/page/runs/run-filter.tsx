import type { VNode } from "preact"
import { useRef, useState } from "preact/hooks"
import type { RunStatus } from "../../../journal/runs.ts"
import type { ProjectName } from "../../projects.ts"
import { api, useApi } from "../client.ts"
import { isConverting, useKeys } from "../hooks.ts"

const STATUSES: RunStatus[] = ["running", "succeeded", "unfinished", "interrupted", "cancelled"]
const STORED_AS = "run-filter"

export const NO_FILTER = { project: "", status: "", text: "" }

type Filter = typeof NO_FILTER

/** It belongs to the tab, and outlasts a reload and every link that is followed. */
export function useFilter(): [Filter, (filter: Filter) => void] {
  const [filter, setFilter] = useState<Filter>(
    () => JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") ?? NO_FILTER,
  )
  const change = (changed: Filter): void => {
    sessionStorage.setItem(STORED_AS, JSON.stringify(changed))
    setFilter(changed)
  }
  return [filter, change]
}

type Props = { filter: Filter; change(filter: Filter): void; open(): void }

export function RunFilter({ filter, change, open }: Props): VNode {
  const projects = useApi<ProjectName[]>(api`/projects`, "runs").data ?? []
  const box = useRef<HTMLInputElement>(null)
  useKeys({ f: () => box.current?.select() })
  const field = (name: keyof Filter): { value: string; onInput(event: Event): void } => ({
    value: filter[name],
    onInput: ({ target }) => change({ ...filter, [name]: (target as HTMLInputElement).value }),
  })
  // Single keys are off while a field has the focus.
  const leave = (event: KeyboardEvent): void => {
    if (isConverting(event)) return
    const { key, target } = event
    if (key === "Enter") open()
    if (key === "Enter" || key === "Escape") (target as HTMLElement).blur()
  }
  return (
    <search class="run-filter">
      <input
        type="search"
        aria-label="Filter runs"
        placeholder="Filter runs"
        ref={box}
        onKeyDown={leave}
        {...field("text")}
      />
      <select aria-label="Project" {...field("project")}>
        <option value="">All projects</option>
        {projects.map(({ name, path }) => (
          <option key={path} value={path}>
            {name}
          </option>
        ))}
      </select>
      <select aria-label="State" {...field("status")}>
        <option value="">All states</option>
        {STATUSES.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
    </search>
  )
}
