// Prints CI's closing line from JUnit files. A failed step without a failed test counts as one failure.
import { existsSync, readFileSync } from 'node:fs';

const [status, ...files] = process.argv.slice(2);
const text = files
  .filter(existsSync)
  .map((file) => readFileSync(file, 'utf8'))
  .join('');
const cases = text.split('<testcase ').slice(1);
const failed = cases.filter((each) => /<(failure|error)\b/.test(each)).length;
const skipped = cases.filter((each) => /<skipped\b/.test(each)).length;
console.log(`\n${cases.length - failed - skipped} passed, ${Math.max(failed, Number(status))} failed`);
