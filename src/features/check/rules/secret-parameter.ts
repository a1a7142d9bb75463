import { nameOf, type SchemaNode, schemaNodes, textAt } from '../../../schema/walk.ts';
import { phraseOf } from '../../../semantics/words.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

/** Each matches the end of a name, so that `passwordHint` and `cardNumberLast4` are left alone. */
const SECRETS: [string, RegExp][] = [
  [
    'a password',
    /\b(pass ?(word|phrase|code)|passwd|pwd|passwort|contraseña|mot de passe)( ?(\d|confirm(ation)?|again|repeat))?$|^(new |old |user |current )?(pass|pw)$/,
  ],
  [
    'a card number',
    /(?<!(loyalty|library|gift|member|membership|id|rewards?) )\b((credit |debit |payment )?card ?(number|num|no)|cc ?(number|num|no)|(credit|debit) ?card)$|^pan$/,
  ],
  ["a card's security code", /\b(cvv|cvc|csc) ?2?( code)?$|\b(card )?security code$|\bcard verification (code|value)$/],
  ['a PIN', /\b(card|account|atm|bank|security|login) pin( code| number)?$/],
  [
    'a secret key',
    /\b(api ?key|(client|api) secret|(secret|private) key|(access|auth|bearer|refresh|session) token|(seed|recovery) phrase)$/,
  ],
  ['a social security number', /\b(ssn|social security( number)?)$/],
];

function secretIn({ property = '', schema }: SchemaNode): string | undefined {
  if (schema.type === 'boolean' || schema.enum || schema.const !== undefined) return undefined;
  if (schema.format === 'password') return 'a password';
  const name = phraseOf(property);
  const description = textAt(schema.description) || textAt(schema.title);
  // `pass` may be a ticket, `pan` a camera's and `pin` a map's; the description decides.
  if (/^(pin|pin code)$/.test(name))
    return /\bPIN\b/.test(description) && !/postal|india/i.test(description) ? 'a PIN' : undefined;
  if (/^(pass|pan)$/.test(name) && !/password|card|account/i.test(description)) return undefined;
  // What the description starts by calling it: "The user's password, as typed".
  const subject = phraseOf(description.split(/[.,;:(]| (?:of|for|to|on|from|that|which|with|without|in|as) /)[0] ?? '');
  const negated =
    /\b(no|not|never|whether|if|last|masked|forgot|reset)\b/.test(subject) || subject.split(' ').length > 6;
  if (/\blast (4|four)\b/i.test(description)) return undefined;
  return SECRETS.find(([, words]) => words.test(name) || (!negated && subject.length > 4 && words.test(subject)))?.[0];
}

export const secretParameter: Rule = {
  summary: 'A tool takes a password, a card number or another secret as a parameter.',
  severity: 'warning',
  fix: 'Let the person type it into the page, and give the tool a reference such as the id of a saved card.',
  judge: eachTool(({ tool }) =>
    oneIssue(
      schemaNodes(tool.inputSchema).flatMap((node) => {
        const secret = node.property !== undefined && secretIn(node);
        return secret
          ? [`The parameter ${nameOf(node)} takes ${secret}, which then passes through the model and its logs.`]
          : [];
      }),
    ),
  ),
};
