// Which page probes a tool that many pages share, such as one in the site's header.
import type { Tool } from '../model/records.ts';
import { stableJson } from '../util/json.ts';
import type { Subject } from './audit.ts';

/** Copies of one tool that differ in their code or description are probed this often, since each may have its own bug. */
const MOST_COPIES = 3;

export const declarationOf = ({ name, origin, description, inputSchema, annotations }: Tool): string =>
  stableJson([name, origin, description, inputSchema, annotations]);

/** Equal for the tools of two product pages, which may name their product and list its sizes. */
export const identityOf = ({ name, origin, kind, inputSchema }: Tool): string =>
  stableJson([name, origin, kind, Object.keys(inputSchema.properties ?? {})]);

interface Entry {
  copies: Set<string>;
  declarations: Set<string>;
  claims: number;
  /** The first page that exercised it. */
  exercisedOn?: string;
  /** The first page whose results list it. */
  listedOn?: string;
}

export class ToolRegistry {
  readonly #entries = new Map<string, Entry>();

  /** `always` is for pages and states that the user named. A copy that is only `read` gets no calls. */
  claim(tool: Tool, always: boolean): 'probe' | 'read' | 'skip' {
    const entry = this.#entryOf(tool);
    const declaration = declarationOf(tool);
    const copy = stableJson([declaration, tool.source?.url.replace(/[?#].*/, '')]);
    const [isNewCopy, isNewDeclaration] = [!entry.copies.has(copy), !entry.declarations.has(declaration)];
    entry.copies.add(copy);
    entry.declarations.add(declaration);
    if (always || (entry.claims < MOST_COPIES && (isNewCopy || !entry.exercisedOn))) {
      entry.claims++;
      return 'probe';
    }
    return isNewDeclaration ? 'read' : 'skip';
  }

  noteExercised(subjects: Subject[], page: string): void {
    for (const { tool } of subjects.filter(({ recipe }) => recipe)) this.#entryOf(tool).exercisedOn ??= page;
  }

  /** Marks the tools that count on another page: the one that exercised them, or else the first to list them. */
  markCovered(subjects: Subject[], page: string): void {
    for (const subject of subjects.filter(({ observations, gaps }) => observations.length || gaps.length)) {
      const entry = this.#entryOf(subject.tool);
      entry.listedOn ??= page;
      const home = entry.exercisedOn ?? entry.listedOn;
      if (home !== page) subject.coveredOn = home;
    }
  }

  #entryOf(tool: Tool): Entry {
    const identity = identityOf(tool);
    const entry = this.#entries.get(identity) ?? { copies: new Set(), declarations: new Set(), claims: 0 };
    this.#entries.set(identity, entry);
    return entry;
  }
}
