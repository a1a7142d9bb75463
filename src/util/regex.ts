import { type Context, createContext, Script } from 'node:vm';
import { messageOf, usageError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { duration, truncate } from './text.ts';

export const escapeRegex = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** Compiles a user's pattern. A leading group such as `(?i)` sets flags. */
export function compilePattern(pattern: string): RegExp {
  const [group = '', flags = ''] = /^\(\?([a-z]+)\)/.exec(pattern) ?? [];
  try {
    return new RegExp(pattern.slice(group.length), flags);
  } catch (error) {
    throw usageError('invalid_pattern', `"${pattern}" is not a valid regular expression: ${messageOf(error)}.`);
  }
}

let sandbox: { script: Script; context: Context } | undefined;

/** `regex.test(text)` with a timeout, since backtracking can take years. Throws `pattern_too_slow` past it. */
export function testRegex(regex: RegExp, text: string): boolean {
  sandbox ??= { script: new Script('regex.test(text)'), context: createContext({}) };
  regex.lastIndex = 0;
  Object.assign(sandbox.context, { regex, text });
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: LIMITS.regexMs }) as boolean;
  } catch {
    throw usageError(
      'pattern_too_slow',
      `The pattern /${truncate(regex.source, 80)}/ did not finish within ${duration(LIMITS.regexMs)}. ` +
        'Rewrite it without nested repetition.',
    );
  } finally {
    sandbox.context.text = '';
  }
}
