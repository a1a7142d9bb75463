import { catalogChange } from '../model/catalog.ts';
import type { Tool } from '../model/records.ts';
import { truncate } from '../util/text.ts';
import type { CatalogUpdate } from './protocol.ts';

const UPDATE_TOOLS = 16;
const UPDATE_DESCRIPTION = 160;

function summarize(tools: readonly Tool[]): CatalogUpdate {
  const shown = tools.slice(0, UPDATE_TOOLS);
  return {
    status: 'ready',
    available: tools.length > 0,
    experimental: true,
    untrusted: true,
    toolCount: tools.length,
    truncated: shown.length < tools.length || shown.some(({ description }) => description.length > UPDATE_DESCRIPTION),
    tools: shown.map(({ name, description, frameId, origin }) => ({
      name,
      description: truncate(description, UPDATE_DESCRIPTION),
      frameId,
      origin,
    })),
  };
}

/** Tells a session's client of the catalog only when it has changed since the last reply. */
export class CatalogUpdates {
  #reported: Tool[] = [];
  #loaded = false;

  /** After a load, every tool counts as new. */
  noteLoad(): void {
    this.#loaded = true;
  }

  next(tools: Tool[]): CatalogUpdate | undefined {
    const before = this.#reported;
    const changed = this.#loaded
      ? tools.length + before.length > 0
      : catalogChange(before, tools) || before.some(({ frameId }, at) => frameId !== tools[at]?.frameId);
    [this.#reported, this.#loaded] = [tools, false];
    return changed ? summarize(tools) : undefined;
  }
}
