import { type Change, type ChangeKind, LEVELS } from '../../model/changes.ts';
import type { ContractTool } from '../../model/contract.ts';
import type { JsonObject } from '../../util/json.ts';
import { describeChange } from './annotations.ts';
import { rankOf, type SchemaChange, schemaChange } from './changes.ts';
import { diffSchemas } from './diff.ts';

const pathText = (path: string[]): string => path.join('.').replace(/\.(?=\[\d*\])/g, '');

export function toolChange(tool: string, kind: ChangeKind, message: string, path?: string): Change {
  return { tool, kind, level: LEVELS[kind], ...(path ? { path } : {}), message };
}

function hintChange(hint: string, isSet: boolean): [ChangeKind, string] {
  if (hint === 'readOnly' && !isSet) return ['no_longer_read_only', 'It is no longer read-only.'];
  if (hint !== 'autosubmit') return ['annotation_changed', `It is ${isSet ? 'now' : 'no longer'} marked ${hint}.`];
  return isSet
    ? ['now_autosubmits', 'Its form now submits itself, without a person.']
    : ['annotation_changed', 'Its form now waits for a person to submit it.'];
}

/** A caller reads output instead of sending it, so only a field that comes or goes is a clear case. */
function diffOutput(old: JsonObject | undefined, now: JsonObject | undefined): SchemaChange[] {
  if (!old) return now ? [schemaChange('output_added', 'now has a schema')] : [];
  if (!now) return [schemaChange('output_changed', 'lost its schema')];
  return diffSchemas(old, now).map((change) => {
    if (change.kind === 'input_removed') return { ...change, kind: 'output_removed' };
    const isGain = change.kind === 'input_added' || change.kind === 'input_required';
    return { ...change, kind: isGain ? 'output_added' : 'output_changed' };
  });
}

/** Every change from one version of a tool to another, worst first. Origins must be in the same terms. */
export function diffTool(old: ContractTool, now: ContractTool): Change[] {
  const found: [ChangeKind, string, string?][] = [];
  if (old.origin !== now.origin) found.push(['origin_changed', `It moved from ${old.origin} to ${now.origin}.`]);
  if (old.kind !== now.kind) found.push(['kind_changed', `It was a ${old.kind} and is now a ${now.kind}.`]);
  const { exposedTo: was } = old;
  const { exposedTo: is } = now;
  for (const origin of was && is ? [...was, ...is] : []) {
    if (!is?.includes(origin)) found.push(['exposure_removed', `It is no longer exposed to ${origin}.`]);
    if (!was?.includes(origin))
      found.push(['exposure_added', `It is now exposed to ${origin}, whose pages can call it.`]);
  }
  for (const hint of Object.keys({ ...old.annotations, ...now.annotations })) {
    const isSet = now.annotations[hint] === true;
    if (isSet !== (old.annotations[hint] === true)) found.push(hintChange(hint, isSet));
  }
  for (const name of ['title', 'description'] as const) {
    const [before, after] = [old[name], now[name]].map((text) => (text ? JSON.stringify(text) : undefined));
    if (before !== after) found.push(['description_changed', `It ${describeChange(name, before, after)}.`]);
  }
  const schemas = {
    input: diffSchemas(old.inputSchema, now.inputSchema, 'object'),
    output: diffOutput(old.outputSchema, now.outputSchema),
  };
  for (const [noun, changes] of Object.entries(schemas)) {
    for (const { kind, path, predicate } of changes) {
      found.push([kind, `The ${[noun, pathText(path), predicate].filter(Boolean).join(' ')}.`, pathText(path)]);
    }
  }
  return found.map((each) => toolChange(old.name, ...each)).sort((a, b) => rankOf(b) - rankOf(a));
}
