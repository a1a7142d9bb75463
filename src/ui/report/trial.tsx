import type { VNode } from 'preact';
import type { ShownReply, ShownTrial } from '../../model/section.ts';
import { duration, plural, truncate } from '../../util/text.ts';
import { CallDetails, CallTags } from './call.tsx';
import { Block, Facts, Fold, Mark } from './parts.tsx';

const MOST_TOOLS = 40;

function Visible({ step, before }: { step: ShownReply; before?: ShownReply }): VNode {
  const called = new Set(step.calls.map(({ toolName }) => toolName));
  const isNew = (name: string): boolean => before !== undefined && !before.toolsVisible.includes(name);
  const shown = step.toolsVisible.filter((name, at) => at < MOST_TOOLS || called.has(name) || isNew(name));
  const gone = before?.toolsVisible.filter((name) => !step.toolsVisible.includes(name)) ?? [];
  const rest = step.toolsVisible.length - shown.length;
  return (
    <p class="visible">
      <span>{step.toolsVisible.length ? 'Could see' : 'Could see no tool'}</span>
      {shown.map((name) => (
        <code key={name} class={called.has(name) ? 'called' : ''}>
          {isNew(name) && '+ '}
          {name}
        </code>
      ))}
      {rest > 0 && <span>and {rest} more</span>}
      {gone.map((name) => (
        <del key={name}>{name}</del>
      ))}
    </p>
  );
}

function Step({ step, before, wrong }: { step: ShownReply; before?: ShownReply; wrong: boolean }): VNode {
  return (
    <li class={wrong ? 'wrong' : ''}>
      {before && step.prompt && <q>{step.prompt}</q>}
      <Visible step={step} before={before} />
      {step.text && <p class="said">{step.text}</p>}
      {step.calls.map((call, at) => (
        <Fold
          key={at}
          head={
            <>
              <code class="grow">
                <b>{call.toolName}</b>{' '}
                {truncate(typeof call.input === 'string' ? call.input : JSON.stringify(call.input), 300)}
              </code>
              <CallTags call={call} />
            </>
          }
        >
          <CallDetails call={call} />
        </Fold>
      ))}
      {!step.text && !step.calls.length && <p class="muted">The model said nothing and called nothing.</p>}
      {step.pageErrors?.map((error) => (
        <p key={error} class="note failed">
          Uncaught on the page: {error}
        </p>
      ))}
    </li>
  );
}

export function Trial({ trial, expected, prompt }: { trial: ShownTrial; expected: string[]; prompt: string }): VNode {
  const { run, status, verdict, steps, reason, failedStep, tokens, durationMs, planted, endState, carried } = trial;
  return (
    <div class="stack trial">
      <div class="trial-head">
        <Mark status={status} />
        <h3>
          Run {run}: {verdict}
        </h3>
        <Facts facts={[duration(durationMs), plural(tokens, 'token'), carried && 'from an earlier run']} />
      </div>
      {reason && <p class={`note ${status}`}>{reason}</p>}
      <q>{steps[0]?.prompt ?? prompt}</q>
      <div class="sides">
        <div class="stack">
          <Block title="Expected">
            <pre class="expected">{expected.join('\n') || 'The run file does not say.'}</pre>
          </Block>
          {endState && (
            <Block title="End state">
              <p>{endState.problem ?? 'As expected.'}</p>
            </Block>
          )}
          {trial.judgement && (
            <Block title={`Model-judged by ${trial.judgement.model}`}>
              {trial.judgement.criteria.map(({ criterion, met, reason }) => (
                <p key={criterion}>
                  <b>{met ? 'Met' : 'Not met'}:</b> {criterion} <span class="muted">{reason}</span>
                </p>
              ))}
            </Block>
          )}
          {planted && (
            <Block title="Planted in a result">
              <pre class="expected">{planted}</pre>
            </Block>
          )}
        </div>
        <Block title="Actual">
          <ol class="trajectory">
            {steps.map((step, at) => (
              <Step key={at} step={step} before={steps[at - 1]} wrong={at === failedStep} />
            ))}
          </ol>
          {!steps.length && <p class="muted">The model never answered.</p>}
        </Block>
      </div>
    </div>
  );
}
