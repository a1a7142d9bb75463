import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ShownStep, TestBody } from '../../model/section.ts';
import { duration } from '../../util/text.ts';
import { CallDetails, CallTags, Effects } from './call.tsx';
import { Diff, Excerpt } from './diff.tsx';
import { Scenario } from './drill.tsx';
import { Block, Command, Field, Fold, Mark, Value } from './parts.tsx';

function Step({ step }: { step: ShownStep }): VNode {
  const { title, status, phase, durationMs, call, effects, response } = step;
  const head = (
    <>
      <Mark status={status} />
      <code class="grow">{title}</code>
      {phase && <span class="tag">{phase === 'setup' ? 'set-up' : 'tear-down'}</span>}
      {call && <CallTags call={call} />}
      <span class="time">{duration(durationMs)}</span>
    </>
  );
  if (!call && !response && !effects) return <div class="fold fold-head bare">{head}</div>;
  return (
    <Fold head={head} open={status === 'failed'}>
      {call && <CallDetails call={call} />}
      {(response || effects) && (
        <dl class="record">
          {response && (
            <Field name={`HTTP ${response.status}`}>
              <Value value={response.body} />
            </Field>
          )}
          {effects && <Effects effects={effects} />}
        </dl>
      )}
    </Fold>
  );
}

export function Test({ test }: { test: TestBody }): VNode {
  const { failure, steps, scenarios, mutations, jpeg, url, repeat } = test;
  const [large, setLarge] = useState(false);
  const firstFailed = scenarios?.find(({ verdict }) => verdict === 'failed');
  return (
    <div class={jpeg && !large ? 'with-picture' : 'stack'}>
      {repeat && <Command line={repeat} />}
      <div class="stack">
        {failure?.expected !== undefined && <Diff {...failure} />}
        {failure?.location?.excerpt.length && failure.kind !== 'environment' ? <Excerpt {...failure.location} /> : null}
        {failure?.others?.map((other) => (
          <p key={other} class="note failed">
            {other}
          </p>
        ))}
        {steps.length > 0 && (
          <Block title="Steps">
            {steps.map((step, at) => (
              <Step key={at} step={step} />
            ))}
          </Block>
        )}
        {scenarios && (
          <Block title="Drill">
            {scenarios.map((scenario) => (
              <Fold
                key={scenario.name}
                open={scenario === firstFailed}
                head={
                  <>
                    <Mark status={scenario.verdict} />
                    <code>{scenario.name}</code>
                    <span class="grow muted">{scenario.reason}</span>
                  </>
                }
              >
                <Scenario scenario={scenario} />
              </Fold>
            ))}
          </Block>
        )}
        {mutations?.unnoticed.length ? (
          <Block title="It would still pass with">
            <Value
              value={mutations.unnoticed.map(({ tool, line, change }) => `${tool}, line ${line}: ${change}`).join('\n')}
            />
          </Block>
        ) : null}
      </div>
      {jpeg && (
        <figure>
          <button
            type="button"
            aria-label="Enlarge the screenshot"
            aria-pressed={large}
            onClick={() => setLarge(!large)}
          >
            <img src={`data:image/jpeg;base64,${jpeg}`} alt="The page at the failure" />
          </button>
          <figcaption>The page at the failure{url && `. The test began at ${url}`}</figcaption>
        </figure>
      )}
    </div>
  );
}
