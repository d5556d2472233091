import type { Message, Part, Prompt, Reply, TokenUsage } from "../conversation.ts"
import {
  appendPart,
  count,
  errorIn,
  type Fields,
  type Format,
  fields,
  items,
  jsonText,
  otherPart,
  text,
} from "./wire.ts"

export const google: Format = {
  name: "google",
  path: /:(streamG|g)enerateContent$/,
  fits: (request) => Array.isArray(fields(request.request ?? request).contents),
  // The Code Assist endpoint, which login plugins use, wraps the same request and response in one more object.
  prompt: (request) => prompt(fields(request.request ?? request)),
  reply: (events) => reply(events.map((event) => fields(event.response ?? event))),
}

function prompt({ systemInstruction, contents, tools, ...settings }: Fields): Prompt {
  const opening: Message[] = systemInstruction ? [{ role: "system", parts: partsOf(systemInstruction) }] : []
  const definitions = items(tools)
    .flatMap((tool) =>
      tool.functionDeclarations ? items(tool.functionDeclarations) : [{ name: Object.keys(tool)[0] }],
    )
    .map((tool: Fields) => ({
      name: text(tool.name),
      description: text(tool.description),
      schema: tool.parameters ?? tool.parametersJsonSchema,
    }))
  return { tools: definitions, messages: [...opening, ...items(contents).map(readMessage)], settings }
}

function readMessage(content: Fields): Message {
  const parts = partsOf(content)
  if (content.role === "model") return { role: "assistant", parts }
  return { role: parts.length > 0 && parts.every((part) => part.kind === "tool-result") ? "tool" : "user", parts }
}

function partsOf(content: unknown): Part[] {
  return items(fields(content).parts).map(readPart)
}

function readPart(part: Fields): Part {
  if (typeof part.text === "string") return { kind: part.thought ? "reasoning" : "text", text: part.text }
  if (part.functionCall) {
    const { id, name, args } = fields(part.functionCall)
    return { kind: "tool-call", id: text(id ?? name), name: text(name), text: jsonText(args ?? {}) }
  }
  if (part.functionResponse) {
    const { id, name, response } = fields(part.functionResponse)
    return { kind: "tool-result", id: text(id ?? name), text: jsonText(fields(response).content ?? response) }
  }
  return otherPart(Object.keys(part)[0], part)
}

function reply(events: Fields[]): Reply {
  const result: Reply = { reply: [], error: errorIn(events) }
  for (const event of events) {
    const candidate = items(event.candidates)[0] ?? {}
    for (const part of partsOf(candidate.content)) appendPart(result.reply, part)
    result.finish = text(candidate.finishReason ?? fields(event.promptFeedback).blockReason) || result.finish
    if (event.usageMetadata) result.usage = readUsage(fields(event.usageMetadata))
  }
  return result
}

function readUsage(usage: Fields): TokenUsage {
  const reasoning = count(usage.thoughtsTokenCount)
  return {
    input: count(usage.promptTokenCount),
    output: count(usage.candidatesTokenCount) + reasoning,
    cacheRead: count(usage.cachedContentTokenCount),
    cacheWrite: 0,
    reasoning,
  }
}
