import type { VNode } from 'preact';
import type { DrillEvent } from '../../model/drill-result.ts';
import type { ShownScenario } from '../../model/section.ts';
import { duration } from '../../util/text.ts';
import { CallDetails, CallTags } from './call.tsx';
import { Block, Fold } from './parts.tsx';

/** Who acts in each kind of event. */
const ACTORS: Record<DrillEvent['kind'], string> = {
  action: 'caller',
  request: 'request',
  response: 'server',
  fault: 'fault',
  answer: 'answer',
  count: 'count',
};

export function Scenario({ scenario }: { scenario: ShownScenario }): VNode {
  const { timeline, cause, calls, verdict } = scenario;
  return (
    <div class="stack">
      <ol class="timeline">
        {timeline.map(({ atMs, kind, text }, at) => (
          <li
            key={at}
            class={`on-${kind} ${kind === 'fault' ? 'error' : kind === 'count' && at === timeline.length - 1 ? verdict : ''}`}
          >
            <span class="time">{duration(atMs)}</span>
            <span class="dot" />
            <span class="actor">{ACTORS[kind]}</span>
            <span class="what">{text}</span>
          </li>
        ))}
      </ol>
      {cause && (
        <p class="note failed">
          <b>Likely cause.</b> {cause}
        </p>
      )}
      {calls.length > 0 && (
        <Block title="Calls">
          {calls.map((call, at) => (
            <Fold
              key={at}
              head={
                <>
                  <code class="grow">{call.toolName}</code>
                  <CallTags call={call} />
                  <span class="time">{duration(call.durationMs)}</span>
                </>
              }
            >
              <CallDetails call={call} />
            </Fold>
          ))}
        </Block>
      )}
    </div>
  );
}
