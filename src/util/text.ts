// Controls, and the marks that reorder text: either lets a page rewrite what a terminal shows.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the purpose
const UNPRINTABLE = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
// A CI runner takes a line that starts with `::`, or holds `##[` or `##vso[`, for a command.
const RUNNER_COMMAND = /:(?=:)(?<=^[ \t]*:)|#(?=(?:vso)?\[)(?<=##)/gm;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text from a page, a model or a user, made safe for a terminal. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, escaped).replace(RUNNER_COMMAND, escaped);
}

/** Like `printable`, on one line. */
export function oneLine(text: string): string {
  return printable(text.replace(/(?:\r?\n|\t)+ */g, ' '));
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A value as a message quotes it. */
export function show(value: unknown, length = 200): string {
  return value === undefined ? 'nothing' : truncate(JSON.stringify(value), length);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  // The first use of a locale loads its data, which takes longer than the rest of a short command.
  const number = Number.isInteger(count) && Math.abs(count) < 1000 ? count : count.toLocaleString('en-US');
  return `${number} ${count === 1 ? noun : nouns}`;
}

/** A status or code as words: `timed_out` reads `timed out`. */
export const spoken = (status: string): string => status.replaceAll('_', ' ');

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** The first few names, and how many more there are. */
export function listOf(names: readonly string[], most = 20): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

function quotePosix(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Double quotes mean the same in cmd and PowerShell 7, unless one would expand the word. Then it is for PowerShell. */
function quoteWindows(word: string): string {
  if (/^[\w+=:./\\-]+$/.test(word)) return word;
  const expands = /[`%\n“-„]|\$[^"\s]|\\("|$)/.test(word);
  return expands ? `'${word.replace(/['‘-‛]/g, '$&$&')}'` : `"${word.replaceAll('"', '""')}"`;
}

/** A command line to paste into the user's shell. Git Bash, which sets MSYSTEM, is a POSIX shell on Windows. */
export function commandLine(
  words: readonly string[],
  platform: NodeJS.Platform = process.env.MSYSTEM ? 'linux' : process.platform,
): string {
  return words.map(platform === 'win32' ? quoteWindows : quotePosix).join(' ');
}

/** `decodeURIComponent`, but malformed text stays as it is. */
export function decodeComponent(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A command as it is typed in a project that has the package among its dependencies. */
export const forProject = (command: string): string => command.replace(/^webmcp-proof /, 'npx $&');
