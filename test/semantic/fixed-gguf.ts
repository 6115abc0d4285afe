const WIDTH = 32;
const ALIGNMENT = 32;
const [UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 };

const u32 = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
const u64 = (value: number) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer);
const f32 = (...values: number[]) => Buffer.from(new Float32Array(values).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const list = (type: number, items: Buffer[]) => [u32(ARRAY), u32(type), u64(items.length), ...items];

/**
 * A llama model, as a GGUF file, that gives these tokens these probabilities whatever it has read. Its one layer is all
 * zeros, so the output matrix alone makes the logits. The other tokens, one for each byte, share what is left.
 */
export function fixedModel(probabilities: Record<string, number>): Buffer {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const tokens = ['<unk>', '<s>', '</s>', ...bytes, '▁', ...Object.keys(probabilities)];
  const typeOf = (token: string, index: number) =>
    TOKEN_TYPES[index === 0 ? 'unknown' : index < 3 ? 'control' : bytes.includes(token) ? 'byte' : 'normal'];
  const rest = Object.values(probabilities).reduce((left, one) => left - one, 1) / (bytes.length + 4);
  const counts = {
    context_length: 4096,
    embedding_length: WIDTH,
    block_count: 1,
    feed_forward_length: WIDTH,
    'attention.head_count': 1,
  };
  const metadata: [string, Buffer[]][] = [
    ['general.architecture', [u32(STRING), text('llama')]],
    ...Object.entries(counts).map(([name, count]): [string, Buffer[]] => [`llama.${name}`, [u32(UINT32), u32(count)]]),
    ['llama.attention.layer_norm_rms_epsilon', [u32(FLOAT32), f32(1e-9)]],
    ['tokenizer.ggml.model', [u32(STRING), text('llama')]],
    ['tokenizer.ggml.add_space_prefix', [u32(BOOL), Buffer.of(0)]],
    ['tokenizer.ggml.tokens', list(STRING, tokens.map(text))],
    ['tokenizer.ggml.token_type', list(INT32, tokens.map(typeOf).map(u32))],
  ];

  const row = (value: number) => f32(...Array<number>(WIDTH).fill(value));
  const zeros = Array<Buffer>(WIDTH).fill(row(0));
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors = Object.entries({
    token_embd: tokens.map(() => row(1)),
    output: tokens.map((token) => row(Math.log(probabilities[token] ?? rest) / WIDTH)),
    ...Object.fromEntries(['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, [row(1)]])),
    ...Object.fromEntries(layer.map((name) => [`blk.0.${name}`, zeros])),
  });
  let offset = 0;
  const index = tensors.flatMap(([name, rows]) => {
    const entry = [text(`${name}.weight`), u32(2), u64(WIDTH), u64(rows.length), u32(0), u64(offset)];
    offset += rows.length * WIDTH * 4;
    return entry;
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(metadata.length),
    ...metadata.flatMap(([key, value]) => [text(key), ...value]),
    ...index,
  ]);
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([head, padding, ...tensors.flatMap(([, rows]) => rows)]);
}
