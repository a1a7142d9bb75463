// The config's named states: a page, and the steps that bring it into that state.
import { resolve } from 'node:path';
import { errorAt } from '../config/document.ts';
import type { Project } from '../config/project/load.ts';
import type { StateChoice, StepList } from '../config/steps.ts';
import { usageError } from '../util/errors.ts';
import type { SourceLocation } from '../util/source.ts';
import { didYouMean } from '../util/suggest.ts';
import { listOf } from '../util/text.ts';
import type { Harness } from './harness.ts';
import { configSteps } from './steps/plan.ts';
import { parseTarget } from './target.ts';

export interface State {
  /** A path on disk is absolute here, since it starts at the config's folder. */
  url?: string;
  setup: StepList;
}

/** Throws `unknown_state` (exit 2), which points at `location` if there is one. */
export function findState(project: Project, name: string, location?: SourceLocation): State {
  const { states = {} } = project.config;
  const state = Object.hasOwn(states, name) ? states[name] : undefined;
  if (!state) {
    const names = Object.keys(states);
    const known = names.length ? `The config has: ${listOf(names)}.` : 'Add it under "states" in the config.';
    const message = `No state is named "${name}".${didYouMean(name, names)} ${known}`;
    throw location ? errorAt(location, message, 'unknown_state') : usageError('unknown_state', message);
  }
  const url = state.url?.startsWith('.') ? resolve(project.dir, state.url) : state.url;
  return { url, setup: configSteps(project, ['states', name, 'setup'], state.setup) };
}

/** The state that a test or case chose. Its `url` is absent where the file's own `url` applies instead. */
export function chosenState(project: Project, { name, location, overridesUrl }: StateChoice): State {
  const { url, setup } = findState(project, name, location);
  return { url: overridesUrl ? url : undefined, setup };
}

/** Where a state's `url` is. A path belongs to the site at `site`, which need not be the config's. */
export async function stateUrl(harness: Harness, written: string, site: string): Promise<string> {
  const isPath = parseTarget(written, harness.settings.project.dir, true).kind === 'relative';
  return isPath ? new URL(written, site).href : harness.resolveUrl(written);
}
