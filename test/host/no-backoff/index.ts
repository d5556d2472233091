type Retry = { decision: { retry: boolean; delay?: number } }
type Context = { session: { hook(name: "retry", handler: (event: Retry) => void): Promise<unknown> } }

/** For OpenCode 2: it retries as often as it would, without the waits in between. */
export default {
  id: "no-backoff",
  async setup({ session }: Context) {
    await session.hook("retry", ({ decision }) => {
      if (decision.retry) decision.delay = 0
    })
  },
}
