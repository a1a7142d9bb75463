// The last line of each result. None of these may contain text from a page.
import { writesOf } from '../model/calls.ts';
import type { CallRecord } from '../model/records.ts';
import { blockedDependency } from '../semantics/blocked.ts';
import { outcomeOf } from '../semantics/outcome.ts';
import { EXIT, type ProofError } from '../util/errors.ts';

const BLOCKED =
  'Writes to hosts other than loopback are blocked. Use a local copy of the site, or ask the user to restart this server with --allow-writes.';

/** For an operation that reached no verdict on the site. */
export function afterError({ code, exitCode }: ProofError): string {
  if (code === 'write_blocked') return BLOCKED;
  if (exitCode === EXIT.usage) return 'Correct the arguments or the file as the message says, and try again.';
  if (exitCode === EXIT.environment)
    return 'The environment failed, not a tool. Check that the site is up; `npx webmcp-proof doctor` checks the browser.';
  if (exitCode === EXIT.person) return 'Ask the user to decide.';
  return 'Call list_tools to see what the page offers.';
}

export function afterCall(call: CallRecord): string {
  if (writesOf(call.effects).some(({ held }) => held) || blockedDependency(call)) return BLOCKED;
  if (call.outcomeUnknown) return 'A write may have gone through. Read the state before you call this tool again.';
  if (call.status === 'awaiting_user')
    return 'The form waits for a person. To test its submission, write a suite with a click step and call run_tests.';
  if (outcomeOf(call) !== 'ok' || call.outputErrors)
    return 'If this is a fault, fix the tool, then call open_page to load the new code.';
  return 'Compare the answer and the effects with what the tool should do. Put them in a *.webmcp.yaml suite and call run_tests.';
}

export function afterCheck(problem: ProofError | undefined): string {
  if (!problem)
    return 'Read the warnings and what was not tested. check cannot tell a wrong answer, so add tests and call run_tests.';
  return problem.exitCode === EXIT.failed ? 'Fix each error in the site, then call check again.' : afterError(problem);
}

export function afterTests(problem: ProofError | undefined, mutated: boolean): string {
  if (problem && problem.exitCode !== EXIT.failed) return afterError(problem);
  if (problem) return 'Fix the site and call run_tests again. Never change an expectation to make a test pass.';
  return mutated
    ? 'Add an expectation for each unnoticed change that matters.'
    : 'Call run_tests with mutate: true, to see that these tests can fail.';
}
