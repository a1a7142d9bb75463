import { generateKeyPairSync, sign } from 'node:crypto';

const { publicKey, privateKey } = generateKeyPairSync('ed25519');
/** The launch argument with which a browser accepts our tokens. */
export const TRUST_OUR_KEY = `--origin-trial-public-key=${publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('base64')}`;

/** A self-signed WebMCP origin-trial token that expires in `days`. */
export function token(origin, days) {
  const payload = Buffer.from(
    JSON.stringify({ origin, feature: 'WebMCP', expiry: Math.round(Date.now() / 1000 + days * 86_400) }),
  );
  const [version, length] = [Buffer.from([3]), Buffer.alloc(4)];
  length.writeUInt32BE(payload.length);
  const signature = sign(null, Buffer.concat([version, length, payload]), privateKey);
  return Buffer.concat([version, signature, length, payload]).toString('base64');
}
