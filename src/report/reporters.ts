import type { Render } from './render.ts';

export interface Reporter {
  /** How its file's name ends. A reporter without one prints unless it is given a file. */
  ending?: string;
  /** It can show evidence as well as runs. */
  evidence?: true;
  load(): Promise<{ render: Render }>;
}

const LIST = {
  terminal: { load: () => import('./reporters/terminal.ts') },
  json: { ending: 'json', load: () => import('./reporters/json.ts') },
  html: { ending: 'html', evidence: true, load: () => import('./reporters/html.ts') },
  markdown: { ending: 'md', evidence: true, load: () => import('./reporters/markdown.ts') },
  github: { load: () => import('./reporters/github.ts') },
  junit: { ending: 'junit.xml', load: () => import('./reporters/junit.ts') },
  sarif: { ending: 'sarif', load: () => import('./reporters/sarif.ts') },
} satisfies Record<string, Reporter>;

export type ReporterName = keyof typeof LIST;
export const REPORTERS: Record<ReporterName, Reporter> = LIST;

/** A user's reporter prints unless it is given a file. */
export function reporterFor(name: string): Reporter {
  if (Object.hasOwn(REPORTERS, name)) return REPORTERS[name as ReporterName];
  return { load: async () => (await import('./custom-reporter.ts')).loadCustomReporter(name) };
}

export const STDOUT = '-';

export interface ReporterChoice {
  /** One of ours, or the path of a user's module. */
  name: string;
  /** A path, or `-` to print it. */
  file?: string;
}
