// Binary data in a tool result. As base64 text it would fill the model's context and mean nothing to it.
import { isObject, type Json, type JsonObject } from '../../../util/json.ts';

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface SplitResult {
  /** With a note in place of each piece of binary data. */
  value: Json;
  images: Image[];
  /** The media types that were left out. */
  omitted: string[];
}

/** Anthropic's limit, which is the lowest. */
const MAX_IMAGE_LENGTH = 5 * 1024 * 1024;
/** A short data URL may be something that the model has to pass on. */
const DATA_URL = /data:([\w.+-]+\/[\w.+-]+)(?:;[\w=-]+)*;base64,([A-Za-z\d+/=]{256}[A-Za-z\d+/=]*)/g;

/** The key that holds the bytes of an MCP image, audio or resource block. */
function bytesKey({ type, mimeType, data, blob }: JsonObject): 'data' | 'blob' | undefined {
  if ((type === 'image' || type === 'audio') && typeof data === 'string') return 'data';
  return typeof mimeType === 'string' && typeof blob === 'string' ? 'blob' : undefined;
}

export function splitMedia(result: Json, imageTypes: readonly string[]): SplitResult {
  const images: Image[] = [];
  const omitted: string[] = [];
  const take = (mediaType: string, data: string): string => {
    if (imageTypes.includes(mediaType) && data.length <= MAX_IMAGE_LENGTH && /^[A-Za-z\d+/]+=*$/.test(data)) {
      return `[attached as image ${images.push({ mediaType, data })}]`;
    }
    omitted.push(mediaType);
    return `[${mediaType} data of ${Math.ceil((data.length * 0.75) / 1000)} kB was left out]`;
  };
  const visit = (value: Json): Json => {
    if (typeof value === 'string') return value.replace(DATA_URL, (_, mediaType, data) => take(mediaType, data));
    if (Array.isArray(value)) return value.map(visit);
    if (!isObject(value)) return value;
    const key = bytesKey(value);
    if (key && !String(value[key]).startsWith('data:')) {
      return { ...value, [key]: take(String(value.mimeType ?? value.type), String(value[key])) };
    }
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, visit(item)]));
  };
  const value = visit(result);
  return { value: images.length + omitted.length ? value : result, images, omitted };
}
