// https://in-toto.io/attestation/test-result/v0.1. Each gate is one test.
import { usageError } from '../../util/errors.ts';
import type { Evidence, GateRecord } from './format.ts';
import { allGates } from './view/words.ts';

/** An unsigned statement. Only evidence that passed on a clean tree says PASSED. */
export function inTotoStatement(evidence: Evidence): object {
  const { commit, config, dirty, result } = evidence;
  if (!commit) {
    throw usageError(
      'no_commit',
      'The evidence belongs to no commit, so a statement would have no subject. Commit first.',
    );
  }
  const all = allGates(evidence);
  const named = (wanted: (status: GateRecord['status']) => boolean): string[] =>
    all.filter(({ status }) => wanted(status)).map(({ name }) => name);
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
      passedTests: named((status) => status === 'passed'),
      warnedTests: [],
      failedTests: named((status) => status === 'failed' || status === 'blocked'),
    },
  };
}
