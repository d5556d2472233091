type Content = { parts?: { functionCall?: unknown; thoughtSignature?: string }[] }

/** Versions 1 and 2 ask for no signature. */
const GEMINI_URL = /\/models\/(?!gemini-[12]\b)[^/]+:(?:streamG|g)enerateContent/

/**
 * Gemini refuses a turn that holds another model's tool calls, unless they carry the placeholder that Google documents
 * for this. The host adds it only from 1.19, and only for models that it knows by name.
 */
export function withSignatures(url: string, init?: RequestInit): RequestInit | undefined {
  if (!GEMINI_URL.test(url) || typeof init?.body !== "string") return init
  const body: { contents?: Content[] } = JSON.parse(init.body)
  for (const { parts } of body.contents ?? []) {
    const firstCall = parts?.find((part) => part.functionCall)
    if (firstCall) firstCall.thoughtSignature ??= "skip_thought_signature_validator"
  }
  return { ...init, body: JSON.stringify(body) }
}
