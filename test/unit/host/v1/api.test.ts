import { expect, test } from "bun:test"
import { createApi } from "../../../../src/host/v1/api.ts"

test("no call leaves a connection idle, for the host to close under the next one", async () => {
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request, self) => Response.json(self.requestIP(request).port),
  })
  const request = async ({ method, headers }: any) => ({
    data: await (await fetch(new Request(server.url, { method, headers }))).json(),
  })
  const api = createApi({ _client: { request } } as any)
  const ports = [await api("POST", "/session"), await api("POST", "/session"), await api("GET", "/session")]
  expect(new Set(ports).size).toBe(3)
  const { data: kept } = await request({ method: "GET" })
  expect((await request({ method: "GET" })).data).toBe(kept)
})
