// The smallest model that llama.cpp loads. All its weights are zero, so a logit bias alone decides what it writes.

const TYPES = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9 }
const TOKEN_TYPES = { unknown: 2, control: 3, normal: 1, byte: 6 }
const WIDTH = 32
const ALIGNMENT = 32

const BASE_TOKENS: [text: string, type: number][] = [
  ["<unk>", TOKEN_TYPES.unknown],
  ["<s>", TOKEN_TYPES.control],
  ["</s>", TOKEN_TYPES.control],
  ...Array.from({ length: 256 }, (_, byte): [string, number] => [
    `<0x${byte.toString(16).padStart(2, "0").toUpperCase()}>`,
    TOKEN_TYPES.byte,
  ]),
]

export const FIRST_PHRASE_TOKEN = BASE_TOKENS.length

const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer)
const uint64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer)
const float32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer)
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)])
const entry = (key: string, type: number, ...value: Buffer[]): Buffer =>
  Buffer.concat([string(key), uint32(type), ...value])
const list = (key: string, type: number, items: Buffer[]): Buffer =>
  entry(key, TYPES.array, uint32(type), uint64(items.length), ...items)

/** A GGUF file in which each phrase is one token, numbered from `FIRST_PHRASE_TOKEN`. */
export function modelOf(phrases: string[]): Buffer {
  const tokens = [...BASE_TOKENS, ...phrases.map((phrase) => [phrase, TOKEN_TYPES.normal] as const)]
  const sizes = {
    context_length: 32_768,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: 1,
    "attention.head_count": 1,
  }
  const metadata = [
    entry("general.architecture", TYPES.string, string("llama")),
    ...Object.entries(sizes).map(([key, size]) => entry(`llama.${key}`, TYPES.uint32, uint32(size))),
    entry("llama.attention.layer_norm_rms_epsilon", TYPES.float32, float32(1e-5)),
    entry("tokenizer.ggml.add_space_prefix", TYPES.boolean, Buffer.of(0)),
    entry("tokenizer.ggml.model", TYPES.string, string("llama")),
    list(
      "tokenizer.ggml.tokens",
      TYPES.string,
      tokens.map(([text]) => string(text)),
    ),
    list(
      "tokenizer.ggml.token_type",
      TYPES.int32,
      tokens.map(([, type]) => uint32(type)),
    ),
  ]
  const squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
  const shapes: [name: string, shape: number[]][] = [
    ["token_embd", [WIDTH, tokens.length]],
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name): [string, number[]] => [name, [WIDTH]]),
    ...squares.map((name): [string, number[]] => [`blk.0.${name}`, [WIDTH, WIDTH]]),
  ]
  let bytes = 0
  const tensors = shapes.map(([name, shape]) => {
    const place = uint64(bytes)
    bytes += shape.reduce((product, size) => product * size, Float32Array.BYTES_PER_ELEMENT)
    return Buffer.concat([string(`${name}.weight`), uint32(shape.length), ...shape.map(uint64), uint32(0), place])
  })
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(tensors.length),
    uint64(metadata.length),
    ...metadata,
    ...tensors,
  ])
  return Buffer.concat([head], Math.ceil(head.length / ALIGNMENT) * ALIGNMENT + bytes)
}
