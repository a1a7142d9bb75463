import type { Define } from './command.ts';

/** Every command, in the order of the help. Only the one that is asked for is loaded. */
export const COMMANDS: Record<string, Record<string, () => Promise<{ define: Define }>>> = {
  'Start here:': {
    check: () => import('./commands/check.ts'),
    init: () => import('./commands/init.ts'),
    inspect: () => import('./commands/inspect.ts'),
    doctor: () => import('./commands/doctor.ts'),
  },
  'Prove:': {
    test: () => import('./commands/test.ts'),
    drill: () => import('./commands/drill.ts'),
    eval: () => import('./commands/eval.ts'),
    contract: () => import('./commands/contract.ts'),
    routine: () => import('./commands/routine.ts'),
    verify: () => import('./commands/verify.ts'),
    evidence: () => import('./commands/evidence.ts'),
    report: () => import('./commands/report.ts'),
  },
  'For coding agents:': {
    skill: () => import('./commands/skill.ts'),
    mcp: () => import('./commands/mcp.ts'),
  },
  'Call:': {
    list: () => import('./commands/list.ts'),
    invoke: () => import('./commands/invoke.ts'),
    result: () => import('./commands/result.ts'),
    cancel: () => import('./commands/cancel.ts'),
    batch: () => import('./commands/batch.ts'),
    watch: () => import('./commands/watch.ts'),
  },
  'Sessions:': {
    open: () => import('./commands/open.ts'),
    reload: () => import('./commands/reload.ts'),
    close: () => import('./commands/close.ts'),
    sessions: () => import('./commands/sessions.ts'),
    login: () => import('./commands/login.ts'),
  },
};
