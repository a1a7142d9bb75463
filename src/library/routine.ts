import type { RoutineResult, RunRequest } from '../model/routine-run.ts';
import { interruptedError } from '../util/errors.ts';
import type { SiteOptions } from './types.ts';

export interface RoutineOptions extends RunRequest, SiteOptions {
  /** The site, as `--url`. */
  url?: string;
  /** Maps recorded origins to current ones, as `--map-origin`. */
  mapOrigin?: Record<string, string>;
  /** Where the journals of runs are kept. Give each of your users their own. */
  journalDir?: string;
  /** Closes the browser. A write that was already sent is recorded with an unknown outcome. */
  signal?: AbortSignal;
}

/**
 * Runs a routine, given as a file name or as its YAML or JSON text, in a browser of its own. It resolves with how
 * the run ended, and rejects with a ProofError only if the options, the file or the environment are at fault.
 */
export async function runRoutine(
  source: string | { text: string },
  options: RoutineOptions = {},
): Promise<RoutineResult> {
  const { signal, mapOrigin = {} } = options;
  const [{ parseRoutineText, readRoutine, runRoutineWith }, { withHarness }, { parseOriginMap }, { loadSettings }] =
    await Promise.all([
      import('../features/routine/index.ts'),
      import('../runtime/harness.ts'),
      import('../runtime/origins.ts'),
      import('../runtime/settings.ts'),
    ]);
  const routine =
    typeof source === 'string' ? await readRoutine(source) : await parseRoutineText(source.text, 'routine');
  const origins = parseOriginMap(Object.entries(mapOrigin).map((pair) => pair.join('=')));
  const settings = await loadSettings(options);
  try {
    return await withHarness(settings, signal, (harness) => runRoutineWith(harness, routine, { ...options, origins }));
  } catch (error) {
    throw signal?.aborted ? interruptedError() : error;
  }
}
