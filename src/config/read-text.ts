import { closeSync, openSync, readSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, systemCode, usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { LIMITS } from '../util/limits.ts';

/** Text as editors and shells save it: UTF-8, or UTF-16 with a byte-order mark, with any line ending. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const invalid = (what: string): Error => usageError('invalid_file', `${name} ${what}. Save it as UTF-8.`);
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw invalid('is in an encoding other than UTF-8 or UTF-16');
  }
  if (text.includes('\0')) throw invalid('is a binary file, or UTF-16 without a byte-order mark');
  return text.replace(/^\ufeff+/, '').replace(/\r\r\n|\r\n?/g, '\n');
}

/** Reads in pieces, since a pipe or a device has no size to check first. */
function readUpTo(file: string, limit: number): Buffer {
  const descriptor = openSync(file, 'r');
  const pieces: Buffer[] = [];
  try {
    for (let total = 0; total <= limit; ) {
      const piece = Buffer.allocUnsafe(256 * 1024);
      const size = readSync(descriptor, piece);
      if (!size) break;
      pieces.push(piece.subarray(0, size));
      total += size;
    }
  } finally {
    closeSync(descriptor);
  }
  return Buffer.concat(pieces);
}

export function tooLarge(name: string, limit: number = LIMITS.fileBytes): Error {
  return usageError('file_too_large', `${name} is larger than the limit of ${limit / 2 ** 20} MiB. Split it up.`);
}

export function unreadable(file: string, error: unknown): Error {
  const name = displayPath(file);
  const code = systemCode(error);
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return usageError('file_not_found', `There is no file ${name}. Check the path.`);
  }
  if (code === 'EISDIR') return usageError('invalid_file', `${name} is a folder. Name a file in it.`);
  return usageError('invalid_file', `Cannot read ${name}: ${messageOf(error)}.`);
}

export function readText(file: string, limit: number = LIMITS.fileBytes): string {
  let bytes: Buffer;
  try {
    bytes = readUpTo(file, limit);
  } catch (error) {
    throw unreadable(file, error);
  }
  if (bytes.length > limit) throw tooLarge(displayPath(file), limit);
  return decodeText(bytes, displayPath(file));
}
