// The limits that apply to the tools that a page offers at one moment.
import type { Tool } from '../model/records.ts';
import { nameOf, schemaNodes, textAt } from '../schema/walk.ts';
import { groupBy } from '../util/group.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { listOf, plural } from '../util/text.ts';
import type { Assessment } from './assessment.ts';
import { descriptorBytes, hiddenBy, offeredName, offeredSchema, visibleTools } from './offer.ts';
import type { NumericLimit } from './profile.ts';

const HIDDEN = {
  legacyApi: {
    message: 'Not offered: registered on navigator.modelContext, which browsers have removed.',
    fix: 'Register on document.modelContext.',
  },
  formTools: {
    message: 'Not offered: declarative (form) tools are not supported.',
    fix: 'Register the action with document.modelContext.registerTool().',
  },
  frameTools: {
    message: 'Not offered: tools in an iframe are not supported, even a same-origin one.',
    fix: 'Register in the top-level document.',
  },
};

/** Top-level keywords that say which input is valid. Dropping `title` or `$schema` loses nothing. */
const CONSTRAINT =
  /^(\$ref|(any|one|all)Of|not|if|dependen\w+|patternProperties|propertyNames|(min|max)Properties|properties|required)$/;

function lostKeywords(schema: JsonObject, passed: JsonObject): string[] {
  const hasReference = (): boolean => JSON.stringify(passed).includes('"$ref":');
  return Object.entries(schema).flatMap(([key, value]) => {
    const matters =
      CONSTRAINT.test(key) ||
      (key === 'additionalProperties' && isObject(value) && Object.keys(value).length > 0) ||
      ((key === '$defs' || key === 'definitions') && hasReference());
    return matters && !Object.hasOwn(passed, key) ? [key] : [];
  });
}

function assessSize(assessment: Assessment, visible: Tool[], url: string): void {
  const has = `The page has ${plural(visible.length, 'tool')}`;
  const cut = (max: number): string =>
    `Remove or merge ${plural(visible.length - max, 'tool')}, or register each only on the view that needs it.`;
  assessment.measure('maxTools', visible.length, (max) => ({
    tool: null,
    effect: 'disabled',
    message: `${has}. Above ${max}, all are turned off, and the page is not told.`,
    fix: cut(max),
  }));
  assessment.measure('advisedTools', visible.length, (max) => ({
    tool: null,
    effect: 'advice',
    message: `${has}; at most ${max} are advised.`,
    fix: cut(max),
  }));
  assessment.measure('keepFirstTools', visible.length, (max) =>
    visible.slice(max).map(({ name }) => ({
      tool: name,
      effect: 'lost',
      message: `Not offered: only the first ${max} tools by name are kept, and the page has ${visible.length}.`,
      fix: cut(max),
    })),
  );
  if (!assessment.profile.limits.maxDescriptorBytes) return;
  const bytes = descriptorBytes(visible, url);
  assessment.measure('maxDescriptorBytes', bytes, (max) => {
    const largest = visible
      .map((tool) => ({ name: tool.name, size: descriptorBytes([tool], url) }))
      .sort((a, b) => b.size - a.size)
      .slice(0, 3);
    return {
      tool: null,
      effect: 'disabled',
      message: `The tool declarations take ${plural(bytes, 'byte')}. Above ${plural(max, 'byte')}, all tools are turned off, and the page is not told.`,
      fix: `Cut ${plural(bytes - max, 'byte')} from descriptions and schemas. The largest: ${largest.map(({ name, size }) => `${name} (${plural(size, 'byte')})`).join(', ')}.`,
    };
  });
}

function assessAdvice(assessment: Assessment, { name, description, inputSchema }: Tool): void {
  const advise = (limit: NumericLimit, what: string, { length }: string): void =>
    assessment.measure(limit, length, (max) => ({
      tool: name,
      effect: 'advice',
      message: `${what} has ${plural(length, 'character')}; at most ${max} are advised.`,
      fix: `Cut ${plural(length - max, 'character')}.`,
    }));
  advise('advisedNameChars', 'The name', name);
  advise('advisedDescriptionChars', 'The description', description);
  const { advisedNameChars, advisedParameterDescriptionChars } = assessment.profile.limits;
  if (!advisedNameChars && !advisedParameterDescriptionChars) return;
  for (const node of schemaNodes(inputSchema).filter(({ parent }) => parent)) {
    advise('advisedNameChars', `The parameter name ${nameOf(node)}`, node.property ?? '');
    advise('advisedParameterDescriptionChars', `The description of ${nameOf(node)}`, textAt(node.schema.description));
  }
}

function assessRewrites(assessment: Assessment, kept: Tool[], url: string): void {
  const { profile } = assessment;
  for (const [renamed, tools] of groupBy(kept, ({ name }) => offeredName(profile, name, url))) {
    const names = [...new Set(tools.map(({ name }) => name))];
    for (const tool of names) {
      assessment.measure('maxNameChars', renamed.length, (max) => ({
        tool,
        effect: 'partial',
        message: `The name becomes ${renamed}, which has ${plural(renamed.length, 'character')}. A model may reject more than ${max}.`,
        fix: `Shorten it by ${plural(renamed.length - max, 'character')}.`,
      }));
      if (names.length === 1) continue;
      const message = `The names ${listOf(names)} all become ${renamed}.`;
      assessment.report('namePrefix', { tool, effect: 'partial', message, fix: 'Rename all but one.' });
    }
  }
  for (const { name, inputSchema } of kept) {
    const lost = lostKeywords(inputSchema, offeredSchema(profile, inputSchema));
    if (!lost.length) continue;
    assessment.report('schemaKeywords', {
      tool: name,
      effect: 'partial',
      message: `The schema loses its top-level ${listOf(lost)}: only ${listOf(profile.limits.schemaKeywords?.value ?? [])} are passed on.`,
      fix: 'Inline references, and describe every parameter under "properties".',
    });
  }
}

export function assessLegacyTools(assessment: Assessment, names: string[]): void {
  for (const tool of names) assessment.report(undefined, { tool, effect: 'lost', ...HIDDEN.legacyApi });
}

/** Returns the tools that the agent keeps, unless a limit turns them all off. */
export function assessCatalog(assessment: Assessment, tools: readonly Tool[], url: string): Tool[] {
  const { profile } = assessment;
  // A debugging tool takes its share of each budget, but it is not meant for agents, so hiding it is no loss.
  const isForAgents = ({ annotations }: Tool): boolean => !annotations.debugging;
  for (const tool of tools.filter(isForAgents)) {
    const cause = hiddenBy(profile, tool);
    if (!cause) continue;
    assessment.report(cause === 'legacyApi' ? undefined : cause, { tool: tool.name, effect: 'lost', ...HIDDEN[cause] });
  }
  const visible = visibleTools(profile, tools);
  if (visible.length) assessSize(assessment, visible, url);
  const kept = visible.slice(0, profile.limits.keepFirstTools?.value).filter(isForAgents);
  assessRewrites(assessment, kept, url);
  for (const tool of kept) assessAdvice(assessment, tool);
  return kept;
}
