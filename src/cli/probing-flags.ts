// The flags that `check` and `init` share.
import type { Command } from 'commander';
import { wholeNumber } from './flags.ts';

export interface ProbingFlags {
  allTools?: boolean;
  allowLoadWrites?: boolean;
  wait?: number;
}

export function addProbingFlags(command: Command): Command {
  return command
    .option('--all-tools', 'off loopback, also call tools that are not read-only')
    .option('--allow-load-writes', 'let through what the page itself sends while it loads')
    .option('--wait <ms>', 'how long tools may take to appear (default: 2000)', wholeNumber(0));
}
