import type { Render } from './render.ts';

export interface Reporter {
  /** How its file's name ends. A reporter without one prints unless it is given a file. */
  ending?: string;
  /** It can show evidence as well as runs. */
  evidence?: true;
  load(): Promise<{ render: Render }>;
}

export const REPORTERS: Record<string, Reporter> = {
  terminal: { load: () => import('./reporters/terminal.ts') },
  json: { ending: 'json', load: () => import('./reporters/json.ts') },
  html: { ending: 'html', evidence: true, load: () => import('./reporters/html.ts') },
  markdown: { ending: 'md', evidence: true, load: () => import('./reporters/markdown.ts') },
  github: { load: () => import('./reporters/github.ts') },
  junit: { ending: 'junit.xml', load: () => import('./reporters/junit.ts') },
  sarif: { ending: 'sarif', load: () => import('./reporters/sarif.ts') },
};
