import { serviceOf } from "./services/all.ts"

/** Prices are dollars per million tokens. `extra` is merged into the host's entry for the model. */
export type ModelSpec = { input?: number; output?: number; context?: number; variants?: string[]; extra?: object }

export const defaultModels: Record<string, ModelSpec> = {
  "a/main": { input: 3, output: 15, variants: ["low", "medium", "high", "max"] },
  "a/small": { input: 1, output: 5 },
  "a/big": { input: 15, output: 75, variants: ["low", "high"] },
  "b/main": { input: 3, output: 15, variants: ["low", "medium", "high", "max"] },
  "b/small": { input: 1, output: 5 },
}

/** `opencode.json` in the form both hosts read. The first model is the default; each variant sets that effort. */
export function hostConfig(url: string, models: Record<string, ModelSpec>, plugins: string[]): object {
  const provider: Record<string, any> = {}
  for (const [name, { input = 0, output = 0, context = 200_000, variants, extra }] of Object.entries(models)) {
    const [id = "", ...model] = name.split("/")
    const { npm, options } = serviceOf(id)
    provider[id] ??= {
      npm,
      options: { ...options, baseURL: `${url}/${id}/v1`, apiKey: `scripted-key-${id}` },
      models: {},
    }
    provider[id].models[model.join("/")] = {
      tool_call: true,
      reasoning: variants !== undefined,
      limit: { context, output: 8000 },
      cost: { input, output },
      variants: variants && {
        // OpenCode 1 gives every reasoning model these three unless told not to.
        ...Object.fromEntries(["low", "medium", "high"].map((effort) => [effort, { disabled: true }])),
        ...Object.fromEntries(variants.map((effort) => [effort, { reasoningEffort: effort }])),
      },
      ...extra,
    }
  }
  const [model] = Object.keys(models)
  return {
    $schema: "https://opencode.ai/config.json",
    model,
    small_model: model,
    provider,
    enabled_providers: Object.keys(provider),
    plugin: plugins,
    share: "disabled",
    autoupdate: false,
    lsp: false,
    formatter: false,
  }
}

export const offline = {
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  OPENCODE_DISABLE_FREE_MODELS: "1",
  // Should a host try to install something all the same, it fails at once.
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
}

const dependencies = { "@opencode-ai/plugin": "*" }

/** OpenCode 1 installs its SDK into every config folder that lacks these. */
export const installedSdk = {
  "node_modules/.keep": "",
  "package.json": JSON.stringify({ dependencies }),
  "package-lock.json": JSON.stringify({ packages: { "": { dependencies } } }),
  ".gitignore": "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n",
}
