import { ultrawork } from "../commands/ultrawork.ts"
import { agentRoster } from "../hooks/agent-roster.ts"
import { agentSettings } from "../hooks/agent-settings.ts"
import { contextInjector } from "../hooks/context-injector.ts"
import { fragmentInjector } from "../hooks/fragment-injector.ts"
import { keywordDetector } from "../hooks/keyword-detector.ts"
import { plainSections, promptRenderer } from "../hooks/prompt-renderer.ts"
import { readOnlyShell } from "../hooks/read-only-shell.ts"
import { rulesInjector } from "../hooks/rules-injector.ts"
import { sharedPrefix } from "../hooks/shared-prefix.ts"
import { turnModes } from "../hooks/turn-modes.ts"
import type { Feature } from "./feature.ts"

export const prompts: Feature = {
  commands: [ultrawork],
  // The injectors share one size limit, so the most important comes first.
  hooks: [
    keywordDetector,
    turnModes,
    agentSettings,
    readOnlyShell,
    agentRoster,
    rulesInjector,
    fragmentInjector,
    contextInjector,
    promptRenderer,
    plainSections,
    sharedPrefix,
  ],
}
