// Rules from the files under the config's `check.plugins`. They are users' code, so what they return is validated.
import { resolve } from 'node:path';
import { z } from 'zod';
import { importModule } from '../../config/import-module.ts';
import type { Project } from '../../config/project/load.ts';
import { formatPath, type Path } from '../../model/path.ts';
import { SEVERITIES } from '../../model/view.ts';
import { ignore } from '../../util/async.ts';
import { messageOf, usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import type { Issue, Judge, Rule } from './rule.ts';
import { RULES } from './rules.ts';

const severity = z.enum(SEVERITIES);

const pluginSchema = z.object({
  rules: z.record(
    z.string(),
    z.strictObject({
      summary: z.string().min(1),
      severity,
      fix: z.string().min(1),
      judge: z.custom<Judge>((value) => typeof value === 'function', 'expected a function'),
    }),
  ),
});

const issuesSchema = z.array(
  z.strictObject({
    message: z.string().min(1),
    severity: severity.optional(),
    fix: z.string().optional(),
    evidence: z.array(z.string()).optional(),
    subject: z.looseObject({ tool: z.object({}), observations: z.array(z.unknown()) }).optional(),
    seen: z.looseObject({ probe: z.object({}) }).optional(),
  }),
);

function firstProblem({ issues: [issue] }: z.ZodError): string {
  return [formatPath((issue?.path ?? []) as Path), issue?.message].filter(Boolean).join(': ');
}

/** A rule that breaks stops the run: passing over it would report its tools as clean. */
function guarded(name: string, rule: Rule, file: string): Rule {
  const broken = (fact: string): Error => usageError('plugin_failed', `The rule "${name}" of ${file} ${fact}`);
  return {
    ...rule,
    judge(audit) {
      let issues: unknown;
      try {
        issues = rule.judge?.(audit);
      } catch (error) {
        throw broken(`threw: ${messageOf(error)}`);
      }
      if (issues instanceof Promise) {
        issues.catch(ignore);
        throw broken('returned a promise. judge() must be synchronous.');
      }
      const { error } = issuesSchema.safeParse(issues);
      if (error) throw broken(`must return an array of { message, subject }. ${firstProblem(error)}.`);
      return issues as Issue[];
    },
  };
}

export async function loadPluginRules({ dir, config }: Project): Promise<Record<string, Rule>> {
  const rules = new Map<string, Rule>();
  for (const path of config.check?.plugins ?? []) {
    const file = displayPath(resolve(dir, path));
    const invalid = (fact: string): Error => usageError('invalid_plugin', `${file} ${fact}`);
    const { data, error } = pluginSchema.safeParse(await importModule(resolve(dir, path), 'invalid_plugin'));
    if (error) {
      throw invalid(`must export rules: { NAME: { summary, severity, fix, judge } }. ${firstProblem(error)}.`);
    }
    if (!Object.keys(data.rules).length) throw invalid('exports no rule. Add one, or remove it from check.plugins.');
    for (const [name, rule] of Object.entries(data.rules)) {
      if (name in RULES || rules.has(name)) throw invalid(`defines the rule "${name}", which exists. Rename it.`);
      rules.set(name, guarded(name, rule, file));
    }
  }
  return Object.fromEntries(rules);
}
