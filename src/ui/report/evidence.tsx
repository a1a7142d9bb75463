import type { VNode } from 'preact';
import type { Axis, Evidence, Headline } from '../../features/evidence/index.ts';
import type { Status } from '../../model/section.ts';
import { spoken } from '../../util/text.ts';
import { Facts, Field, Mark } from './parts.tsx';

const LOOKS: Record<Axis, Status> = { passed: 'passed', failed: 'failed', blocked: 'error', not_tested: 'skipped' };
const TRUST = { provider: "the provider's own service", declared: 'declared real', unknown: 'not known to be real' };
const RUNGS = {
  E1: 'Static gates',
  E2: 'Deterministic tests',
  E3: 'Real browser',
  E4: 'Real model',
  E5: 'Clean repeat',
};
const AXES = ['runtime_integration', 'webmcp_capability', 'agent_invocation'] as const;

function AxisWord({ axis }: { axis: Axis }): VNode {
  return <span class={`tag ${LOOKS[axis]}`}>{spoken(axis)}</span>;
}

export function Lights({ evidence, lights }: { evidence: Evidence; lights: Headline[] }): VNode {
  const { evidenceLevel, dirty, commit } = evidence;
  return (
    <section aria-label="Evidence" class="evidence">
      {lights.map(({ title, status, detail }) => (
        <div key={title} class={`light ${LOOKS[status]}`}>
          <Mark status={LOOKS[status]} label={spoken(status)} />
          <div>
            <h2>
              {title}: <span>{spoken(status)}</span>
            </h2>
            <p class="muted">{detail}</p>
          </div>
        </div>
      ))}
      <ol class="ladder" aria-label={`Level ${evidenceLevel}`}>
        {Object.entries(RUNGS).map(([level, name]) => (
          <li key={level} class={level <= evidenceLevel ? 'reached' : ''} aria-current={level === evidenceLevel}>
            <b>{level}</b> {name}
          </li>
        ))}
      </ol>
      {dirty && (
        <p class="note error">
          {commit ? 'The tree had uncommitted changes' : 'The project is not in git'}, so this evidence holds for no
          commit.
        </p>
      )}
    </section>
  );
}

export function EvidenceDetails({ evidence }: { evidence: Evidence }): VNode {
  const { tools, limitations, models, site, commit, test_harness, source_type } = evidence;
  return (
    <>
      <div class="halves">
        <section aria-label="Not shown">
          <div class="section-head">
            <h2>Not shown</h2>
          </div>
          <ul class="card limitations">
            {limitations.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </section>
        <section aria-label="On record">
          <div class="section-head">
            <h2>On record</h2>
          </div>
          <dl class="card record">
            {AXES.map((axis) => (
              <Field key={axis} name={axis}>
                <AxisWord axis={evidence[axis]} />
              </Field>
            ))}
            <Field name="test_harness">{test_harness}</Field>
            <Field name="source_type">{source_type}</Field>
            <Field name="commit">{commit ?? 'none'}</Field>
            {models.map(({ name, endpoint, trust }, at) => (
              <Field key={at} name="model">
                {name} at {endpoint}, {TRUST[trust]}
              </Field>
            ))}
            {site && (
              <Field name="site">
                {site.url} at {site.version ?? 'an unknown version'}
              </Field>
            )}
          </dl>
        </section>
      </div>
      {tools.length > 0 && (
        <section aria-label="Tools">
          <div class="section-head">
            <h2>Tools</h2>
            <Facts facts={['what is shown of each']} />
          </div>
          <table class="card tools">
            <thead>
              <tr>
                <th>Tool</th>
                <th>Level</th>
                <th>Called in a browser</th>
                <th>Used by a model</th>
              </tr>
            </thead>
            <tbody>
              {tools.map(({ name, evidenceLevel, webmcp_capability, agent_invocation }) => (
                <tr key={name}>
                  <td>
                    <code>{name}</code>
                  </td>
                  <td>{evidenceLevel}</td>
                  <td>
                    <AxisWord axis={webmcp_capability} />
                  </td>
                  <td>
                    <AxisWord axis={agent_invocation} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </>
  );
}
