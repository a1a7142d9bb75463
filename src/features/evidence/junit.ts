// Reads the JUnit XML of other test runners.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf, usageError } from '../../util/errors.ts';

export interface TestOutcome {
  /** With `name`, what makes it the same test in two gates. */
  group: string;
  name: string;
  status: 'passed' | 'failed' | 'skipped';
}

type Element = Record<string, unknown>;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  alwaysCreateTextNode: true,
  // Entities are decoded below, so that a document cannot define its own.
  processEntities: false,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

const childrenOf = (element: Element, name: string): Element[] => (element[name] as Element[] | undefined) ?? [];

function attribute(element: Element, name: string): string {
  return String(element[`@${name}`] ?? '').replace(
    /&(lt|gt|amp|quot|apos|#\d+|#x[\da-f]+);/gi,
    (whole, word: string) => {
      const point = Number(word.replace('#', '0'));
      return ENTITIES[word] ?? (point <= 0x10ffff ? String.fromCodePoint(point) : whole);
    },
  );
}

function statusOf(test: Element): TestOutcome['status'] {
  const [skipped] = childrenOf(test, 'skipped');
  const broke = childrenOf(test, 'failure').length + childrenOf(test, 'error').length > 0;
  const type = skipped ? attribute(skipped, 'type') : '';
  // node:test writes a to-do that fails with both elements, and does not fail for it.
  if (type === 'todo') return 'skipped';
  if (broke) return 'failed';
  // pytest writes an expected failure as a skip, and also one that it was told not to run.
  if (skipped) return /xfail/i.test(type) && !attribute(skipped, 'message').includes('[NOTRUN]') ? 'passed' : 'skipped';
  return /^(notrun|disabled|skipped)$/.test(attribute(test, 'status')) ? 'skipped' : 'passed';
}

/** Totals also count what fails no test: a failing to-do in node:test, and Surefire's attempts before a pass. */
function failuresIn(suite: Element): number {
  const own = childrenOf(suite, 'testcase').flatMap((test) =>
    ['failure', 'error', 'flakyFailure', 'flakyError'].flatMap((name) => childrenOf(test, name)),
  );
  return childrenOf(suite, 'testsuite').reduce((sum, inner) => sum + failuresIn(inner), own.length);
}

function testsOf(suite: Element, path: string[]): TestOutcome[] {
  const own = childrenOf(suite, 'testcase').map((test) => {
    const classname = attribute(test, 'classname');
    // node:test gives every test the class "test".
    const group = classname && classname !== 'test' ? classname : [attribute(test, 'file'), ...path].join(' ').trim();
    return { group, name: attribute(test, 'name'), status: statusOf(test) };
  });
  const inner = childrenOf(suite, 'testsuite').flatMap((each) => testsOf(each, [...path, attribute(each, 'name')]));
  const tests = [...own, ...inner];
  // A suite that broke outside any test may say so in its totals alone.
  const unexplained = Number(attribute(suite, 'failures')) + Number(attribute(suite, 'errors')) > failuresIn(suite);
  if (!unexplained || tests.some(({ status }) => status === 'failed')) return tests;
  return [...tests, { group: path.join(' '), name: 'the suite as a whole', status: 'failed' }];
}

export function parseJunit(text: string, name: string): TestOutcome[] {
  const invalid = (why: string): Error => usageError('invalid_file', `${name} is not JUnit XML: ${why}`);
  const valid = XMLValidator.validate(text.trimStart());
  if (valid !== true) throw invalid(`line ${valid.err.line}: ${valid.err.msg}`);
  let document: Element;
  try {
    document = parser.parse(text) as Element;
  } catch (error) {
    throw invalid(messageOf(error));
  }
  if (!document.testsuites && !document.testsuite) throw invalid('it has no <testsuites> or <testsuite>.');
  return (document.testsuites ? childrenOf(document, 'testsuites') : [document]).flatMap((root) => testsOf(root, []));
}
