// Reads `NAME[=FILE]`, as --reporter and the library's `reporter` option take it.
import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';
import { REPORTERS, type ReporterChoice, type ReporterName, STDOUT } from './reporters.ts';

/** `console` is what webmcp-evals calls `terminal`. */
export function reporterNamed(word: string): ReporterName | undefined {
  if (word === 'console') return 'terminal';
  return Object.hasOwn(REPORTERS, word) ? (word as ReporterName) : undefined;
}

export function creatableFolder(path: string): string {
  let nearest = resolve(path);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (existsSync(nearest) && statSync(nearest).isDirectory()) return path;
  throw usageError('usage', `${displayPath(nearest)} is not a folder. Choose another path.`);
}

function splitChoice(text: string): ReporterChoice {
  const [, word = '', file] = /^([^=:]*)(?:[=:](.*))?$/s.exec(text) ?? [];
  const name = reporterNamed(word);
  if (name) return { name, file };
  const [, module, target] = /^([^=]+\.[cm]?[jt]s)(?:=(.*))?$/s.exec(text) ?? [];
  if (module && existsSync(module)) return { name: module, file: target };
  if (module) throw usageError('usage', `The reporter file ${module} does not exist.`);
  const names = Object.keys(REPORTERS);
  throw usageError(
    'usage',
    `No reporter "${word}".${didYouMean(word, names)} Known: ${names.join(', ')}, or a file like ./reporter.mjs.`,
  );
}

function parseChoice(text: string): ReporterChoice {
  const { name, file } = splitChoice(text.trim());
  if (file === undefined || file === STDOUT) return { name, file };
  if (!file || /[/\\]$/.test(file) || (existsSync(file) && statSync(file).isDirectory())) {
    throw usageError('usage', `Name a file after ${name}=, or give a folder with --output-dir.`);
  }
  creatableFolder(dirname(file));
  return { name, file };
}

/** Adds a comma-separated list to the `earlier` choices. */
export function parseChoices(text: string, earlier: ReporterChoice[] = []): ReporterChoice[] {
  const choices = [...earlier, ...text.split(',').map(parseChoice)];
  const files = choices.flatMap(({ file }) => (file ? [resolve(file)] : []));
  if (new Set(files).size < files.length) throw usageError('usage', 'Give each reporter a file of its own.');
  return choices;
}
