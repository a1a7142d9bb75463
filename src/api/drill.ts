import { loadDrillReader, loadDrillRunner } from '../features/drill/index.ts';
import { flagWords, siteFlags } from '../runtime/site-flags.ts';
import { findState } from '../runtime/states.ts';
import type { JsonObject } from '../util/json.ts';
import type { ReportOptions } from './reports.ts';
import { performRun, type RunOutcome } from './run.ts';

export interface DrillOptions extends ReportOptions {
  /** A YAML or JSON file with more settings. */
  settingsFile?: string;
  /** One of the config's states, whose steps run before each scenario. */
  state?: string;
}

/** Breaks and retries one write on the page. `settings` has the keys of a suite's `drill:`. */
export async function drill(url: string, settings: JsonObject, options: DrillOptions = {}): Promise<RunOutcome> {
  const [{ readDrill }, { prepareDrill }] = await Promise.all([loadDrillReader(), loadDrillRunner()]);
  const { tool, ...rest } = settings;
  const flags = [
    ...flagWords({ ...rest, settings: options.settingsFile, state: options.state }),
    ...siteFlags(options),
  ];
  const command = ['drill', url, ...(tool ? [String(tool)] : []), ...flags];
  return performRun({ command, ...options }, async (harness) => {
    const state = options.state === undefined ? undefined : findState(harness.settings.project, options.state);
    return prepareDrill(harness, url, await readDrill(settings, options.settingsFile, state?.setup));
  });
}
