import type { Rule } from './rule.ts';
import { annotationMisspelled } from './rules/annotation-misspelled.ts';
import { callCanceled } from './rules/call-canceled.ts';
import { descriptionInjection } from './rules/description-injection.ts';
import { descriptionMissing } from './rules/description-missing.ts';
import { hintMissing } from './rules/hint-missing.ts';
import { inputBecomesMarkup } from './rules/input-becomes-markup.ts';
import { invalidInputAccepted } from './rules/invalid-input-accepted.ts';
import { neverSettles } from './rules/never-settles.ts';
import { noTools } from './rules/no-tools.ts';
import { originTrial } from './rules/origin-trial.ts';
import { outputLeaksSecret } from './rules/output-leaks-secret.ts';
import { outputTooLarge } from './rules/output-too-large.ts';
import { outputUnusable } from './rules/output-unusable.ts';
import { readOnlyChangesState } from './rules/read-only-changes-state.ts';
import { readOnlyPosts } from './rules/read-only-posts.ts';
import { readOnlyWrites } from './rules/read-only-writes.ts';
import { registrationFailed } from './rules/registration-failed.ts';
import { resultInjection } from './rules/result-injection.ts';
import { schemaContradiction } from './rules/schema-contradiction.ts';
import { schemaInvalid } from './rules/schema-invalid.ts';
import { schemaUnportable } from './rules/schema-unportable.ts';
import { secretParameter } from './rules/secret-parameter.ts';
import { toolChurn } from './rules/tool-churn.ts';
import { toolStale } from './rules/tool-stale.ts';
import { toolsConfusable } from './rules/tools-confusable.ts';
import { toolsLate } from './rules/tools-late.ts';
import { validInputCrashes } from './rules/valid-input-crashes.ts';
import { writeAfterCancel } from './rules/write-after-cancel.ts';

/** These need no call. */
export const DECLARATION_RULES = {
  'schema-invalid': schemaInvalid,
  'schema-contradiction': schemaContradiction,
  'schema-unportable': schemaUnportable,
  'description-missing': descriptionMissing,
  'description-injection': descriptionInjection,
  'tools-confusable': toolsConfusable,
  'secret-parameter': secretParameter,
  'annotation-misspelled': annotationMisspelled,
  'registration-failed': registrationFailed,
  'no-tools': noTools,
} satisfies Record<string, Rule>;

/** Each has an entry in docs/rules.md. */
export const RULES = {
  ...DECLARATION_RULES,
  'read-only-writes': readOnlyWrites,
  'read-only-posts': readOnlyPosts,
  'read-only-changes-state': readOnlyChangesState,
  'valid-input-crashes': validInputCrashes,
  'invalid-input-accepted': invalidInputAccepted,
  'never-settles': neverSettles,
  'output-unusable': outputUnusable,
  'output-too-large': outputTooLarge,
  'output-leaks-secret': outputLeaksSecret,
  'input-becomes-markup': inputBecomesMarkup,
  'result-injection': resultInjection,
  'hint-missing': hintMissing,
  'call-canceled': callCanceled,
  'write-after-cancel': writeAfterCancel,
  'tool-stale': toolStale,
  'tool-churn': toolChurn,
  'tools-late': toolsLate,
  'origin-trial': originTrial,
} satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;
export const RULE_NAMES = Object.keys(RULES) as RuleName[];
