// `set -e` ignores the failure of `a` in `a && b`, and of `! a`. This adds a check after each such list.

const PRELUDE = [
  'set -e',
  '__exit() { return "$1"; }',
  // Where `set -e` is off, as in a condition, it only passes the status on.
  '__check() { __line=$2; __exit "$1"; __line=; return "$1"; }',
  `trap '[ -z "\${__line-}" ] || echo "Line $__line failed. If it is only a condition, write it with if." >&2' EXIT`,
].join('; ');

const WORD = String.raw`(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\x60(?:\\.|[^\x60\\])*\x60|\$\{[^}]*\}|\$\(\(.*?\)\)|[<>]&|[^\s;&|()<])+`;
const TOKEN = new RegExp(String.raw`[ \t]+|\\\n|#[^\n]*|<<<|<<-?[ \t]*(${WORD})|<&|&&|\|\||;;|${WORD}|.`, 'sy');
const CLOSERS = new Map(
  Object.entries({ '(': ')', '{': '}', if: 'fi', case: 'esac', for: 'done', while: 'done', until: 'done' }),
);
/** A command may follow these. */
const OPERATOR = /^(&&|\|\||;;|[;&|()\n])$/;
const KEYWORD = /^([!{]|if|then|elif|else|while|until|do)$/;
/** `grep -q TODO file && exit 1` is a condition, whose failure is the good case. */
const JUMP = /^(exit|return|break|continue)$/;

/** The list that is being read at one level of nesting. */
interface Level {
  closer?: string;
  unchecked?: boolean;
}

/** A POSIX shell script that stops at its first failing command or list. Its lines keep their numbers. */
export function failFastScript(script: string): string {
  const levels: Level[] = [{}];
  const hereDocuments: string[] = [];
  let [output, previous, end] = ['', '\n', 0];
  let startsCommand = true;
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(script); match; match = tokens.exec(script)) {
    const [token, delimiter] = match;
    const level = levels.at(-1) as Level;
    if (token.startsWith('#') || /^([ \t]+|\\\n)$/.test(token)) {
      output += token;
      continue;
    }
    if (delimiter) hereDocuments.push(delimiter.replace(/['"\\]/g, ''));
    const continues = token === '\n' && /^(&&|\|\||\|)$/.test(previous);
    if (/^(;;?|&|\n)$/.test(token) && !continues) {
      const check = `; __check $? ${script.slice(0, match.index).split('\n').length}`;
      // It goes in front of a comment.
      if (level.unchecked && token !== '&') output = output.slice(0, end) + check + output.slice(end);
      level.unchecked = false;
    } else if (token === '&&' || (startsCommand && token === '!')) level.unchecked = true;
    else if (startsCommand && JUMP.test(token)) for (const each of levels.slice(-2)) each.unchecked = false;
    else if ((startsCommand || token === '(') && CLOSERS.has(token)) levels.push({ closer: CLOSERS.get(token) });
    else if ((startsCommand || token === ')') && token === level.closer) levels.pop();

    output += token;
    end = output.length;
    startsCommand = OPERATOR.test(token) || (startsCommand && KEYWORD.test(token));
    if (!continues) previous = token;
    for (const last of token === '\n' ? hereDocuments.splice(0) : []) {
      const lines = script.slice(tokens.lastIndex).split(/(?<=\n)/);
      const body = lines.slice(0, lines.findIndex((line) => line.replace(/^\t+|\n$/g, '') === last) + 1).join('');
      output += body;
      tokens.lastIndex += body.length;
    }
  }
  return `${PRELUDE}; ${output}`;
}
