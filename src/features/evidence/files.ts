import { join } from 'node:path';
import type { Config } from '../../config/project/schema.ts';

export const EVIDENCE_FILE = 'verification.json';

/** Where evidence is written: from the config's folder, with forward slashes. */
export const evidencePath = (config: Config): string => config.evidence?.folder ?? 'evidence/latest';

/** What a commit may change without making the evidence stale. It ends in a slash. */
export const exemptPath = (config: Config): string => `${config.evidence?.folder ?? 'evidence'}/`;

export const evidenceFolder = ({ dir, config }: { dir: string; config: Config }): string =>
  join(dir, evidencePath(config));
