export function isKey(key: unknown): key is string {
  return typeof key === 'string' && /^[ -~]{1,255}$/.test(key) && key.trim() !== '';
}

/** The key as a structured-field string (RFC 8941), which is the form that the Idempotency-Key draft asks for. */
export function quoteKey(key: string): string {
  return `"${key.replace(/["\\]/g, '\\$&')}"`;
}

const STRING = String.raw`"(?:[ !#-[\]-~]|\\["\\])*"`;
const PARAMETER = String.raw`; *[a-z*][a-z0-9_.*-]*(?:=(?:${STRING}|[^\s",;]+))?`;
const QUOTED = new RegExp(`^(${STRING})(?:${PARAMETER})*$`);

/**
 * The key in an Idempotency-Key header, quoted or bare; undefined if it is malformed. A bare key has no comma,
 * because that is how servers join a header that was sent twice.
 */
export function parseKeyHeader(header: string): string | undefined {
  const text = header.trim();
  if (text.length > 1024) return undefined;
  const quoted = QUOTED.exec(text)?.[1];
  if (quoted === undefined && /[\s",]/.test(text)) return undefined;
  const key = quoted?.slice(1, -1).replace(/\\(.)/g, '$1') ?? text;
  return isKey(key) ? key : undefined;
}

/** Names the account that the page shows, percent-encoded. The cookie may have changed to another since it loaded. */
export const ACCOUNT_HEADER = 'idempotency-account';
