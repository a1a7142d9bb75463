import { join } from 'node:path';

export const EVIDENCE_FILE = 'verification.json';

export const evidenceFolder = (projectDir: string): string => join(projectDir, 'evidence', 'latest');
