// Compares the tools at each stop of a round trip with those of a fresh load.
import type { CallRecord, Tool } from '../../../model/records.ts';
import { sameJson } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import type { Issue } from '../rule.ts';
import { named, type RoundTrip, type Stop } from './round-trip.ts';

export type StaleTool = Issue & { toolName: string };

const OLD_VIEW = {
  severity: 'error',
  fix: 'Unregister it as its view unmounts and register it anew, or make execute() read the current route and state.',
} as const;

const routeOf = ({ url }: Stop): string => url.slice(new URL(url).origin.length);

export const keptAway = ({ start, away }: RoundTrip): Tool[] =>
  start.tools.filter(({ name }) => named(away.tools, name));

/** `readers` are calls from yet another load of the first route. */
export function staleWhileAway(trip: RoundTrip, fresh: Stop, readers: CallRecord[]): StaleTool[] {
  const { start, away } = trip;
  const [from, to] = [routeOf(start), routeOf(away)];
  return keptAway(trip).flatMap(({ name: toolName }): StaleTool[] => {
    if (!named(fresh.tools, toolName)) {
      const message = `It stays registered after going from ${from} to ${to}, though a fresh load of ${to} does not offer it.`;
      return [{ toolName, message }];
    }
    const [old, now, right] = [start, away, fresh].map(({ answers }) => answers.get(toolName));
    // An answer that differs from one load to the next proves nothing.
    const isStable = readers.some((call) => call.toolName === toolName && sameJson(call.value, old));
    if (!isStable || right === undefined || !sameJson(old, now) || sameJson(now, right)) return [];
    const evidence = [`Result on both routes: ${show(now)}`, `Result on a fresh load of ${to}: ${show(right)}`];
    const message = `After going from ${from} to ${to}, it still answers from the old view.`;
    return [{ toolName, message, evidence, ...OLD_VIEW }];
  });
}

export function staleAfterReturn({ start, away, back }: RoundTrip): StaleTool[] {
  if (!back) return [];
  const trip = `After going to ${routeOf(away)} and back`;
  const twinOf = ({ description }: Tool): Tool | undefined =>
    start.tools.find((tool) => tool.description === description);
  const extra = back.tools.filter(({ name }) => !named(start.tools, name));
  const lost = start.tools.filter(({ name }) => !named(back.tools, name));
  return [
    ...lost
      // A name may hold the id of its component.
      .filter((tool) => !extra.some((other) => twinOf(other) === tool))
      .map(
        ({ name }): StaleTool => ({
          toolName: name,
          message: `${trip}, it is not registered again.`,
          severity: 'error',
          fix: 'Register it each time that its view mounts, with a new AbortController: an aborted one cannot be used again.',
        }),
      ),
    ...extra.flatMap((tool): StaleTool[] => {
      const twin = twinOf(tool);
      if (twin && lost.includes(twin)) return [];
      if (twin) return [{ toolName: twin.name, message: `${trip}, it is offered twice: also as ${tool.name}.` }];
      if (!named(away.tools, tool.name)) return [];
      const message = `It belongs to ${routeOf(away)}, but stays registered after going back to ${routeOf(start)}.`;
      return [{ toolName: tool.name, message, source: tool.source }];
    }),
    ...back.duplicates.map((toolName) => ({
      toolName,
      message: `${trip}, the page registers it a second time. The browser rejects that, so calls still reach the first registration.`,
    })),
  ];
}

/** For a call that changes a fresh page, and changed nothing after a round trip. */
export const actsOnOldView = ({ toolName, input, error, value }: CallRecord): StaleTool => ({
  toolName,
  message: 'After leaving its route and coming back, it acts on the old view: the call changes nothing on the page.',
  evidence: [
    `Input: ${show(input)}`,
    `Result: ${error ?? show(value)}`,
    'On a fresh page, the same call changes the page.',
  ],
  ...OLD_VIEW,
});
