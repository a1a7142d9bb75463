import type { CommonOptions } from '../api/operation.ts';
import type { Context } from './context.ts';
import { overridesOf } from './flags.ts';
import { Progress } from './progress.ts';

/** The global flags and this process's streams, as the operations in api/ take them. */
export function optionsOf(context: Context): CommonOptions {
  const { flags, argv, signal, redactor, style } = context;
  return {
    ...overridesOf(flags),
    command: argv,
    signal,
    redactor,
    failOnSkip: flags.failOnSkip,
    style: flags.json ? undefined : style,
    log: (line) => context.progress(line),
    echo: (text) => void process.stderr.write(text),
    progress: (total, noun) => new Progress(total, noun),
  };
}
