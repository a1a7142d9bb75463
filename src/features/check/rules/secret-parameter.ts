import { nameOf, type SchemaNode, schemaNodes, textAt } from '../../../schema/walk.ts';
import { type SecretKind, secretKindOf } from '../../../semantics/sensitive.ts';
import { phraseOf } from '../../../util/words.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

const LABELS: Partial<Record<SecretKind, string>> = {
  password: 'a password',
  cardNumber: 'a card number',
  securityCode: "a card's security code",
  pin: 'a PIN',
  key: 'a secret key',
  ssn: 'a social security number',
};

const labelOf = (name: string): string | undefined => LABELS[secretKindOf(name) ?? 'token'];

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
  if (name === 'pan') return LABELS.cardNumber;
  return labelOf(name) ?? (!negated && subject.length > 4 ? labelOf(subject) : undefined);
}

export const secretParameter: Rule = {
  summary: 'A tool takes a password, a card number or another secret as a parameter.',
  severity: 'warning',
  fix: 'Let the user type it into the page, and give the tool a reference such as the id of a saved card.',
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
