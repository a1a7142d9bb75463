import type { Run } from '../model/run.ts';
import type { Style } from '../util/style.ts';
import type { Strictness } from './views.ts';

export interface RenderOptions extends Strictness {
  /** Without colours unless the report goes to a terminal. */
  style: Style;
}

/** Turns one run, or several of any kinds, into the text of a report. */
export type Render = (runs: Run[], options: RenderOptions) => string | Promise<string>;

export interface Reporter {
  /** How its file's name ends. A reporter without one prints unless it is given a file. */
  ending?: string;
  load(): Promise<{ render: Render }>;
}

export const REPORTERS: Record<string, Reporter> = {
  terminal: { load: () => import('./reporters/terminal.ts') },
  json: { ending: 'json', load: () => import('./reporters/json.ts') },
  html: { ending: 'html', load: () => import('./reporters/html.ts') },
  markdown: { ending: 'md', load: () => import('./reporters/markdown.ts') },
  github: { load: () => import('./reporters/github.ts') },
  junit: { ending: 'junit.xml', load: () => import('./reporters/junit.ts') },
  sarif: { ending: 'sarif', load: () => import('./reporters/sarif.ts') },
};
