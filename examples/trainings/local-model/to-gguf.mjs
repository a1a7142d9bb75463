// Rewrites a SmolLM2 checkpoint as the GGUF file that llama.cpp loads. The weights stay as they are, in bfloat16.
import { closeSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3 };
const NAMES = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  lm_head: 'output',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

const bytes = (array) => Buffer.from(array.buffer);
const u32 = (value) => bytes(Uint32Array.of(value));
const u64 = (value) => bytes(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODE = { u32, i32: u32, f32: (value) => bytes(Float32Array.of(value)), bool: (on) => Buffer.of(+on), string };
const padding = (size) => Buffer.alloc((ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT);

function entry([key, type, value]) {
  if (!Array.isArray(value)) return [string(key), u32(VALUE[type]), ENCODE[type](value)];
  return [string(key), u32(VALUE.array), u32(VALUE[type]), u64(value.length), Buffer.concat(value.map(ENCODE[type]))];
}

function metadata(config, { model, added_tokens: added }) {
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added.map(({ id }) => id));
  return [
    ['general.architecture', 'string', 'llama'],
    ['llama.block_count', 'u32', config.num_hidden_layers],
    ['llama.context_length', 'u32', config.max_position_embeddings],
    ['llama.embedding_length', 'u32', config.hidden_size],
    ['llama.feed_forward_length', 'u32', config.intermediate_size],
    ['llama.attention.head_count', 'u32', config.num_attention_heads],
    ['llama.attention.head_count_kv', 'u32', config.num_key_value_heads],
    ['llama.attention.layer_norm_rms_epsilon', 'f32', config.rms_norm_eps],
    ['llama.rope.freq_base', 'f32', config.rope_theta],
    ['tokenizer.ggml.model', 'string', 'gpt2'],
    ['tokenizer.ggml.pre', 'string', 'smollm'],
    ['tokenizer.ggml.tokens', 'string', tokens],
    ['tokenizer.ggml.token_type', 'i32', tokens.map((_, id) => (special.has(id) ? TOKEN.control : TOKEN.normal))],
    ['tokenizer.ggml.merges', 'string', model.merges.map((pair) => [pair].flat().join(' '))],
    ['tokenizer.ggml.bos_token_id', 'u32', config.bos_token_id],
    ['tokenizer.ggml.eos_token_id', 'u32', config.eos_token_id],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
  ];
}

/** The checkpoint keeps the two halves of each head's rotation apart; llama.cpp wants their rows in turn. */
function interleave(data, rows, heads) {
  const [width, size] = [data.length / rows, rows / heads];
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const within = row % size;
      const from = row - within + (within % 2) * (size / 2) + (within >> 1);
      return data.subarray(from * width, (from + 1) * width);
    }),
  );
}

function readTensors(file, config) {
  const all = readFileSync(file);
  const start = 8 + Number(all.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(all.subarray(8, start));
  return Object.entries(index).map(([key, { dtype, shape, data_offsets: offsets }]) => {
    const [part, layer] = [key.split('.').at(-2), /layers\.(\d+)/.exec(key)?.[1]];
    if (dtype !== 'BF16' || !NAMES[part]) throw new Error(`${key} (${dtype}) is not a tensor of SmolLM2.`);
    const name = `${layer ? `blk.${layer}.` : ''}${NAMES[part]}.weight`;
    const data = all.subarray(start + offsets[0], start + offsets[1]);
    if (shape.length === 1) {
      const widened = Uint32Array.from({ length: shape[0] }, (_, at) => data.readUInt16LE(at * 2) << 16);
      return { name, shape, type: TENSOR.f32, data: bytes(widened) };
    }
    const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads }[part];
    return { name, shape, type: TENSOR.bf16, data: heads ? interleave(data, shape[0], heads) : data };
  });
}

/** `folder` holds config.json, tokenizer.json and model.safetensors. */
export function toGguf(folder, target) {
  const [config, tokenizer] = ['config', 'tokenizer'].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`))),
  );
  const entries = metadata(config, tokenizer);
  const tensors = readTensors(join(folder, 'model.safetensors'), config);
  let offset = 0;
  const table = tensors.flatMap(({ name, shape, type, data }) => {
    const row = [string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset)];
    offset += data.length + padding(data.length).length;
    return row;
  });
  const start = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(entries.length)];
  const header = Buffer.concat([...start, ...entries.flatMap(entry), ...table]);
  const out = openSync(`${target}.part`, 'w');
  for (const piece of [header, ...tensors.map(({ data }) => data)]) {
    writeFileSync(out, piece);
    writeFileSync(out, padding(piece.length));
  }
  closeSync(out);
  renameSync(`${target}.part`, target);
}
