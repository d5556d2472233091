import { anthropic } from "./anthropic.ts"
import { compatible, openrouter } from "./chat.ts"
import { google } from "./google.ts"
import { responses } from "./responses.ts"
import type { Service } from "./service.ts"

/** By provider. The hosts' own names are avoided, since they bring catalogues and logins with them. */
const SERVICES: Record<string, Service> = {
  claude: anthropic,
  gemini: google,
  // OpenCode 2 sets these options itself: the first under a ChatGPT login, the second for OpenAI and xAI.
  gpt: { ...responses, options: { encoding: "zstd" } },
  socket: { ...responses, options: { transport: "websocket" } },
  router: openrouter,
}

export function serviceOf(provider: string): Service {
  return SERVICES[provider] ?? compatible
}
