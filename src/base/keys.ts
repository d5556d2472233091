/** Shorter values are placeholders such as "none", and removing them would damage ordinary text. */
export const MIN_SECRET_LENGTH = 10

export const REDACTED = "[redacted]"

/** How the keys of model providers, and the tokens that stand in for them, begin. */
const PREFIXES = [
  "sk-", // OpenAI, Anthropic, OpenRouter, DeepSeek, Moonshot and others
  "AIza|ya29\\.", // Google
  "xai-|gsk_|csk-|pplx-|nvapi-|fw_|hf_|r8_|tgp_v1_", // xAI, Groq, Cerebras, Perplexity, NVIDIA, Fireworks, Hugging Face, Replicate, Together
  "gh[opsu]_|github_pat_", // GitHub, for Copilot
]
/** The text may be JSON, once or twice over: a word can follow an escaped line break, and a quote can be escaped. */
const START = String.raw`(?:\b|\\[nrt])`
const QUOTE = String.raw`\\{0,7}["']`
const VALUE = String.raw`[\w.+/=-]`
const KEY_NAME = "(?:api[_-]?key|secret_access_key|auth_token)"

/** Each has the key as its one group. */
const KEY_PATTERNS = [
  new RegExp(String.raw`${START}((?:${PREFIXES.join("|")})(?=[\w-]{0,200}(?:\d|[a-z][A-Z]))[\w-]{20,})`, "g"),
  new RegExp(String.raw`${START}(A[KS]IA[A-Z\d]{16})\b`, "g"),
  new RegExp(`${KEY_NAME}(?:${QUOTE})? ?[:=] ?${QUOTE}(${VALUE}+)${QUOTE}`, "gi"),
  // Unquoted, as in .env or YAML. In code the same shape names a variable, which seldom has this many digits.
  new RegExp(String.raw`${KEY_NAME} ?[:=] ?((?=(?:[a-z_-]{0,40}\d){3})[\w+/-]{16,}=*)`, "gi"),
  // OpenCode's file of logins.
  new RegExp(String.raw`"(?:key|access|refresh)\\{0,7}": ?${QUOTE}((?=[\w.-]{0,200}\d)\w[\w.-]{31,})${QUOTE}`, "g"),
]
const KEY_VARIABLE = /(API_?KEY|ACCESS_KEY|TOKEN|SECRET)$/i

/** Replaces the keys that are known by their shape, or by the name that they are given. */
export function replaceKeys(text: string, by: (key: string) => string): string {
  const inMatch = (match: string, key: string): string => (isKeyLike(key) ? match.replace(key, by) : match)
  return KEY_PATTERNS.reduce((clean, pattern) => clean.replace(pattern, inMatch), text)
}

export function redactKeys(text: string): string {
  return replaceKeys(text, () => REDACTED)
}

export function keysOf(environment: Record<string, string | undefined>): string[] {
  return Object.entries(environment)
    .flatMap(([name, value = ""]) => (KEY_VARIABLE.test(name) ? value : []))
    .filter(isKeyLike)
}

/** A key is removed wherever it stands, so a plain word, a constant's name or a number must not pass for one. */
function isKeyLike(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && !/^([a-z_]+|[A-Z_]+|[\d.]+)$/.test(value)
}
