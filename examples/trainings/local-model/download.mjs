import { execFileSync } from 'node:child_process';
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { toGguf } from './to-gguf.mjs';

const HUB = process.env.HF_ENDPOINT || 'https://huggingface.co';

async function download(url, file) {
  const response = await fetch(url).catch((error) => {
    throw new Error(`Cannot reach ${url}: ${error.cause?.message ?? error.message}. Name a file with GGUF=FILE.`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}. Name a file with GGUF=FILE.`);
  await pipeline(response.body, createWriteStream(`${file}.part`));
  renameSync(`${file}.part`, file);
}

/** The publisher's weights as an 8-bit GGUF file in `cache`, made on first use. */
export async function modelFile(repository, cache) {
  const folder = join(cache, repository.split('/').at(-1));
  const target = `${folder}-Q8_0.gguf`;
  if (existsSync(target)) return target;
  mkdirSync(folder, { recursive: true });
  for (const name of ['config.json', 'tokenizer.json', 'model.safetensors']) {
    if (existsSync(join(folder, name))) continue;
    console.error(`Downloading ${name} of ${repository}`);
    await download(`${HUB}/${repository}/resolve/main/${name}`, join(folder, name));
  }
  const [whole, small] = [join(folder, 'bf16.gguf'), join(folder, 'q8.gguf')];
  toGguf(folder, whole);
  execFileSync('llama-quantize', [whole, small, 'Q8_0', '1'], { stdio: 'pipe' });
  renameSync(small, target);
  rmSync(folder, { recursive: true });
  return target;
}
