import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import type { Document } from '../document.ts';
import type { Config } from './schema.ts';
import type { StepsSchema } from './suite.ts';

export interface Project {
  /** The folder of the config, or the working folder. Paths in the config start here. */
  dir: string;
  config: Config;
  /** Absent when there is no config file. */
  source?: { file: string; document: Document };
}

const NAMES = ['ts', 'js', 'mjs', 'json', 'yaml', 'yml'].map((ending) => `webmcp-proof.config.${ending}`);

function findConfig(folder: string): string | undefined {
  const found = NAMES.map((name) => join(folder, name)).filter(existsSync);
  if (found.length > 1) {
    throw usageError(
      'invalid_config',
      `There are several configs: ${found.map(displayPath).join(', ')}. Keep one, or name one with --config.`,
    );
  }
  return found[0];
}

/** The named config, or the one in the working folder. Without any, no parser is loaded. */
export async function loadProject(named: string | undefined, loadSteps: () => Promise<StepsSchema>): Promise<Project> {
  const file = named === undefined ? findConfig(process.cwd()) : resolve(named);
  if (!file) return { dir: process.cwd(), config: {} };
  const { config, document } = await (await import('./read.ts')).readConfig(file, await loadSteps());
  return { dir: dirname(file), config, source: { file, document } };
}
