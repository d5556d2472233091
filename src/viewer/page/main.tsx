import { render, type VNode } from "preact"
import type { Status } from "../status.ts"
import { api, type Connection, SERVER_AWAY, useApi, useConnection } from "./client.ts"
import { useRoute } from "./route.ts"
import { Runs } from "./runs/runs.tsx"
import { Search } from "./sessions/search.tsx"
import { Sessions } from "./sessions/sessions.tsx"
import { TopBar } from "./top-bar.tsx"

const WARNINGS: Partial<Record<Connection, string>> = {
  lost: `This page is not up to date. ${SERVER_AWAY}`,
  refused: "The viewer was restarted with a new token. Open the address that it printed.",
}

function App(): VNode {
  const route = useRoute()
  const connection = useConnection()
  const status = useApi<Status>(api`/status`, "recording").data
  const warning = WARNINGS[connection] ?? status?.problem
  return (
    <div class="app">
      <TopBar route={route} status={status} connection={connection} />
      {warning && (
        <p class="banner" role="alert">
          {warning}
        </p>
      )}
      {route.section === "runs" && <Runs route={route} />}
      {route.section === "sessions" && <Sessions route={route} status={status} />}
      {route.section === "search" && <Search route={route} />}
      <div id="notices" role="status" />
    </div>
  )
}

render(<App />, document.body)
