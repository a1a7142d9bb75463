// https://in-toto.io/attestation/test-result/v0.1. Each gate is one test.
import { usageError } from '../../util/errors.ts';
import type { Evidence, GateRecord } from './format.ts';
import { allGates } from './view/words.ts';

/** An unsigned statement. Only evidence that passed on a clean tree says PASSED. */
export function inTotoStatement(evidence: Evidence): object {
  const { commit, config, dirty, result } = evidence;
  if (!commit)
    throw usageError('no_commit', 'The evidence has no commit to be the subject. Commit, and run verify again.');
  const named = (...wanted: GateRecord['status'][]): string[] =>
    allGates(evidence).flatMap(({ name, status }) => (wanted.includes(status) ? [name] : []));
  const { formatVersion, evidenceLevel, runtime_integration, webmcp_capability, agent_invocation } = evidence;
  const axes = { runtime_integration, webmcp_capability, agent_invocation };
  return {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ name: 'source', digest: { gitCommit: commit } }],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: result === 'passed' && !dirty ? 'PASSED' : 'FAILED',
      configuration: [
        { name: config.file, digest: { sha256: config.sha256 } },
        {
          name: 'webmcp-proof evidence',
          digest: { sha256: evidence.digest },
          annotations: { formatVersion, result, dirty, evidenceLevel, ...axes, limitations: evidence.limitations },
        },
      ],
      passedTests: named('passed'),
      warnedTests: [],
      failedTests: named('failed', 'blocked'),
    },
  };
}
