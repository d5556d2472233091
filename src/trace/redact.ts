import { keysOf, MIN_SECRET_LENGTH, REDACTED, replaceKeys } from "../base/keys.ts"

/** A gateway may carry its key under any name, so a value is kept only where its name is known to be harmless. */
const HARMLESS_HEADER = new RegExp(
  `^(${[
    "accept(-encoding|-language)?|content-(type|length|encoding)|transfer-encoding|connection|cache-control|vary",
    "date|host|server|via|user-agent|x-title|retry-after(-ms)?|x-should-retry|cf-ray|(x-|x-amzn-|apim-)?request-?id",
    "(x-|anthropic-)?rate-?limit[a-z0-9-]*|(anthropic|openai)-(version|beta|model|processing-ms)",
    "x-opencode-(parent-)?session-id",
  ].join("|")})$`,
  "i",
)
const HARMLESS_PARAMETER = /^(alt|api-version|beta|stream|model)$/i
const CREDENTIAL_NAME = /auth|key|token|secret|cookie|sig|credential|pass|jwt/i
/** A path segment that is a key rather than a word: a known prefix, or a long run of letters and digits. */
const KEY_IN_PATH = /^(sk|pk|key|token)[-_][\w-]{8,}$|(?=[a-z]*\d)[a-z\d]{24,}/i
/** A string in a stream's event that continues the one of the same name in the event before. */
const STREAMED_TEXT = /"(content|text|delta|arguments|partial_json|thinking|reasoning\w*)": ?"((?:[^"\\\n]|\\.)*)"/g

/** Each costs a pass over the text. Further keys are still removed where they are recognised. */
const MAX_RECOGNISED = 50

type Replace = (text: string, by: (secret: string) => string) => string

export type Scrubber = {
  scrub(text: string): string
  /** For a whole stream, in which a model spells a key out over several events. */
  scrubStream(stream: string): string
}

export function redactHeaders(headers: Iterable<[string, string]>): Record<string, string> {
  return Object.fromEntries([...headers].map(([name, value]) => [name, HARMLESS_HEADER.test(name) ? value : REDACTED]))
}

export function redactUrl(address: string): string {
  const url = URL.parse(address)
  if (!url) return REDACTED
  const path = url.pathname.split("/").map((segment) => (KEY_IN_PATH.test(segment) ? REDACTED : segment))
  const query = [...url.searchParams].map(([name, value]) => {
    if (HARMLESS_PARAMETER.test(name)) return `${name}=${encodeURIComponent(value)}`
    return value && !KEY_IN_PATH.test(name) ? `${encodeURIComponent(name)}=${REDACTED}` : REDACTED
  })
  return `${url.protocol}//${url.host}${path.join("/")}${query.length > 0 ? `?${query.join("&")}` : ""}`
}

/**
 * Removes this request's own credentials, the keys in the environment and any that it recognises: providers quote a bad
 * key or address, and agents read config files. A key that it has once recognised is removed from later text too.
 */
export function scrubberFor(address: string, headers: Headers): Scrubber {
  const inHeaders = [...headers].flatMap(([name, value]) => (CREDENTIAL_NAME.test(name) ? wordsOf(value) : []))
  const own = [...inHeaders, ...secretsInUrl(address), ...keysOf(process.env)]
  const recognised = new Set<string>()
  const replace: Replace = (text, by) => {
    const clean = replaceKeys(replaceEach(text, own, by), (key) => {
      if (recognised.size < MAX_RECOGNISED) recognised.add(key)
      return by(key)
    })
    return replaceEach(clean, [...recognised], by)
  }
  const scrub = (text: string): string => replace(text, () => REDACTED)
  return { scrub, scrubStream: (stream) => scrub(acrossEvents(stream, replace)) }
}

function replaceEach(text: string, secrets: string[], by: (secret: string) => string): string {
  const spellings = secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    // As it is spelled in an address, and by JSON writers that escape slashes.
    .flatMap((secret) => [...new Set([secret, encodeURIComponent(secret), secret.replaceAll("/", "\\/")])])
  return spellings.sort((a, b) => b.length - a.length).reduce((clean, secret) => clean.replaceAll(secret, by), text)
}

/** Joins each streamed text, covers its secrets with control characters, which JSON cannot hold, and deals it out again. */
function acrossEvents(stream: string, replace: Replace): string {
  const texts = new Map<string, string>()
  for (const [, name = "", piece] of stream.matchAll(STREAMED_TEXT)) texts.set(name, (texts.get(name) ?? "") + piece)
  const cover = (secret: string): string => "\x01".padEnd(secret.length, "\x02")
  for (const [name, text] of texts) texts.set(name, replace(text, cover))
  return stream.replace(STREAMED_TEXT, (field, name: string, piece: string) => {
    const rest = texts.get(name) ?? ""
    texts.set(name, rest.slice(piece.length))
    const clean = rest.slice(0, piece.length).replaceAll("\x01", REDACTED).replaceAll("\x02", "")
    return `${field.slice(0, -piece.length - 1)}${clean}"`
  })
}

/** What `redactUrl` removes. */
function secretsInUrl(address: string): string[] {
  const url = URL.parse(address)
  if (!url) return []
  const query = [...url.searchParams].flatMap(([name, value]) => (HARMLESS_PARAMETER.test(name) ? [] : value || name))
  return [url.username, url.password, ...url.pathname.split("/").filter((step) => KEY_IN_PATH.test(step)), ...query]
}

/** The values in a header such as `Bearer KEY`, `name=KEY; other=KEY`, or an AWS signature with its list of names. */
function wordsOf(value: string): string[] {
  const words = value.replace(/SignedHeaders=\S+/, "").split(/[\s;,]+/)
  return words.map((word) => word.replace(/^[^=]+=(?=[^=])/, ""))
}
