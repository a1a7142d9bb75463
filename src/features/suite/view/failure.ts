// How one failed test reads, in the terminal and in every report that quotes it.
import type { Failure } from '../../../model/step-result.ts';
import { escapeRegex } from '../../../util/regex.ts';
import { codeFrame, formatLocation } from '../../../util/source.ts';
import type { Style } from '../../../util/style.ts';
import { commandLine, indent, oneLine, printable } from '../../../util/text.ts';
import type { PlannedTest, ReportedTest, TestPlan } from '../result.ts';

const LABELS: Record<Failure['kind'], string> = {
  expectation: '',
  timeout: 'timed out',
  environment: 'environment not ready',
  invalid: 'cannot run as written',
};

/** What sets this failure apart from an expectation that was not met. */
export function failureLabel({ kind, code }: Failure): string {
  return code === 'not_run' ? 'not run' : LABELS[kind];
}

/** The test's name behind the mark of its failure. */
export function failureHeading(name: string, failure: Failure, style: Style): string {
  const [mark, paint] = /environment|invalid/.test(failure.kind) ? ['!', style.yellow] : ['✗', style.red];
  const label = failureLabel(failure);
  return `${paint(mark)} ${oneLine(name)}${label && ` ${paint(`(${label})`)}`}`;
}

/** The command that runs this test alone. */
export function repeatCommand(test: PlannedTest, plan: TestPlan): string {
  if (test.playwright) return commandLine(['npx', 'playwright', 'test', `${test.file}:${test.line}`]);
  const literal = oneLine(escapeRegex(test.name).replaceAll('\n', '\\n').replaceAll('\t', '\\t'));
  const file = test.file.startsWith('-') ? `./${test.file}` : test.file;
  return commandLine(['webmcp-proof', 'test', file, '--grep', `^${literal}$`, ...plan.siteFlags]);
}

/** `invoke` takes a whole URL, and knows nothing of tests. */
function invokeCommand(words: string[], { siteFlags }: TestPlan): string {
  const ofTests = (flag = ''): boolean => flag === '--url' || flag === '--isolation';
  const flags = siteFlags.filter((word, at) => !ofTests(word) && !ofTests(siteFlags[at - 1]));
  return commandLine(['webmcp-proof', 'invoke', ...words, ...flags]);
}

export function failureDetails(test: ReportedTest, plan: TestPlan, style: Style): string {
  const { name, file, line, failure, screenshot, invoke } = test;
  if (!failure) return '';
  const { location, message, others = [] } = failure;
  const place = oneLine(location ? formatLocation(location) : `${file}:${line}`);
  // The lines of a suite say nothing of a browser that crashed or a site that is down.
  const frame = location?.excerpt.length && failure.kind !== 'environment' ? [codeFrame(location)] : [];
  const hints = [
    ['Screenshot:', screenshot?.file],
    ['Run it again:', repeatCommand(test, plan)],
    ['Only the call:', invoke && invokeCommand(invoke, plan)],
  ].flatMap(([lead, text]) => (text ? [`${style.dim(lead)} ${oneLine(text)}`] : []));
  return [
    `${failureHeading(name, failure, style)}    ${style.cyan(place)}`,
    indent([...frame, printable([message, ...others].join('\n'))].join('\n')),
    indent(hints.join('\n')),
  ].join('\n\n');
}
