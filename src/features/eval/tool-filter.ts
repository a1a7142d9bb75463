// Which of a page's tools the model gets: never a debugging tool, and under --agent only what that agent passes on.
import { offeredTools } from '../../agents/offer.ts';
import type { AgentProfile } from '../../agents/profile.ts';
import { listOf } from '../../util/text.ts';
import type { OfferedTool } from './format/tools.ts';

export interface Catalog {
  tools: readonly OfferedTool[];
  /** Which tools the model does not get, and why. */
  withheld: string[];
}

/** `changes` counts the catalog changes of the current document. */
export function filterTools(
  all: readonly OfferedTool[],
  agent: AgentProfile | undefined,
  url = '',
  changes = 0,
): Catalog {
  const debugging = all.filter(({ annotations }) => annotations?.debugging);
  const rest = all.filter((tool) => !debugging.includes(tool));
  const offered = agent && offeredTools(agent, all, url, changes);
  const lost = offered ? rest.filter((tool) => !offered.some((each) => each.tool === tool)) : [];
  const names = (tools: OfferedTool[]): string =>
    listOf(
      tools.map(({ name }) => name),
      8,
    );
  const what = offered?.length ? names(lost) : 'any tool of this page';
  return {
    tools: offered?.map(({ tool, ...sentAs }) => ({ ...tool, sentAs })) ?? rest,
    withheld: [
      ...(debugging.length ? [`Marked as debugging: ${names(debugging)}.`] : []),
      ...(lost.length
        ? [
            `${agent?.title} does not pass on ${what}; "check --agent ${agent?.name}" or "test --agent ${agent?.name}" says why.`,
          ]
        : []),
    ],
  };
}
