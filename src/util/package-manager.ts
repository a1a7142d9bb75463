import { existsSync } from 'node:fs';
import { join } from 'node:path';

export type PackageManager = 'npm' | 'pnpm' | 'yarn' | 'bun';

const LOCK_FILES: [PackageManager, string][] = [
  ['pnpm', 'pnpm-lock.yaml'],
  ['yarn', 'yarn.lock'],
  ['bun', 'bun.lock'],
];

export function packageManagerOf(dir: string): PackageManager {
  return LOCK_FILES.find(([, file]) => existsSync(join(dir, file)))?.[0] ?? 'npm';
}
