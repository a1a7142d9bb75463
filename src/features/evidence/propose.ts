import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { stringify } from 'yaml';
import type { GateConfig } from '../../config/project/evidence.ts';
import type { Project } from '../../config/project/load.ts';
import { readDocument } from '../../config/read-document.ts';
import { type ProofError, usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { packageManagerOf } from '../../util/package-manager.ts';
import { commandLine, indent } from '../../util/text.ts';

/** In the order of the gates: what is quick and cheap comes first. */
const COMMON_SCRIPTS = [
  { name: /^(lint|format[:-]check)$/, static: true },
  { name: /^(type-?check|check[:-]types|types|tsc)$/, static: true },
  { name: /^test$/ },
  { name: /^test:(unit|api|integration|security)$/ },
  { name: /^(test:)?(e2e|browser)$/ },
  { name: /^build$/, static: true },
];
/** npm's placeholder, and scripts that never end or that would start `verify` again. */
const UNSUITABLE = /no test specified|--watch(All)?(\s|$)|webmcp-proof verify/;

async function scriptsIn(dir: string): Promise<JsonObject> {
  const file = join(dir, 'package.json');
  const value = existsSync(file) ? (await readDocument(file)).value : undefined;
  return isObject(value) && isObject(value.scripts) ? value.scripts : {};
}

async function proposeGates(dir: string): Promise<GateConfig[]> {
  const scripts = Object.entries(await scriptsIn(dir)).filter(([, line]) => !UNSUITABLE.test(String(line)));
  const manager = packageManagerOf(dir);
  const fitting = COMMON_SCRIPTS.flatMap((usual) =>
    scripts.filter(([name]) => usual.name.test(name)).map(([name, line]) => ({ name, line, usual })),
  );
  const gates: GateConfig[] = fitting.map(({ name, usual }) => ({
    name,
    run: commandLine([manager, 'run', name]),
    ...(usual.static && { static: true }),
  }));
  const hasSuites = globSync('**/*.webmcp.{yaml,yml,json}', { cwd: dir, ignore: '**/node_modules/**' }).length > 0;
  const runsThem = fitting.some(({ line }) => String(line).includes('webmcp-proof test'));
  return hasSuites && !runsThem ? [...gates, { name: 'webmcp', run: 'webmcp-proof test' }] : gates;
}

/** The error for a project without gates, with the gates that its package.json suggests. Nothing is run or written. */
export async function noGates({ dir, source }: Project): Promise<ProofError> {
  const proposed = await proposeGates(dir);
  const file = source ? displayPath(source.file) : 'webmcp-proof.config.yaml';
  const gates = proposed.length ? proposed : [{ name: 'tests', run: 'npm test' }];
  const text = /\.ya?ml$/.test(file) ? stringify({ gates }) : `"gates": ${JSON.stringify(gates, null, 2)}`;
  const lead = proposed.length ? 'This project suggests these; put them' : 'List them like this';
  const message = `There are no gates to run. ${lead} into ${file}:\n\n${indent(text.trimEnd())}`;
  return usageError('no_gates', message, { proposedGates: proposed });
}
