/** For OpenCode 1: the provider `hidden` goes around the global `fetch`, as the host's own WebSockets do. */
export default {
  id: "own-transport",
  server: async () => ({
    async config(config: any) {
      config.provider.hidden.options.fetch = Bun.fetch
    },
  }),
}
