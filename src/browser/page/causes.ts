// Why a tool is missing, in words. A cause is named only if it was observed; otherwise the browser is quoted.
import type { Diagnostic, Tool } from '../../model/records.ts';
import { listOf, show } from '../../util/text.ts';
import { positionInText } from '../effects/stack.ts';
import type { DocumentFacts, Report } from '../probe/kit.ts';
import type { Frame } from './frames.ts';

export type Rejection = Extract<Report, { type: 'rejected' }>;

export interface FrameState {
  frame: Frame;
  /** The permissions policy forbids tools here, because of this frame's header or `<iframe>`. */
  block?: { reason?: string; frame?: Frame };
  originKeyed: boolean;
}

const NAME_RULE = 'A name takes up to 128 letters, digits, dots, dashes and underscores.';

/** By what the browser says. */
const REJECTION_FIXES: [RegExp, string][] = [
  [/duplicate/i, 'Give each tool its own name. To replace a tool, first abort the signal that it was registered with.'],
  [/invalid tool name/i, `Rename the tool. ${NAME_RULE}`],
  [/description/i, 'Give the tool a description.'],
  [/'execute'/, 'Give the tool an execute function.'],
  [/inputSchema/, 'Pass inputSchema as an object that can be turned into JSON.'],
  [/exposedTo/, 'List only https origins in exposedTo, like https://partner.example.'],
];

export const isDuplicate = ({ message }: Rejection): boolean => /duplicate/i.test(message);

function explainBlock({ frame, block }: FrameState, what: string): Diagnostic | undefined {
  if (!block) return undefined;
  const where = block.frame ?? frame;
  if (block.reason === 'Header' || !frame.parentId) {
    const header = frame.parentId
      ? `The Permissions-Policy header of ${where.url} blocks ${what} in the frame ${frame.url}.`
      : `The page's Permissions-Policy header blocks ${what}.`;
    const allowed = where.origin === frame.origin ? 'self' : `self "${frame.origin}"`;
    return { code: 'blocked_by_policy', message: `${header} Allow it with tools=(${allowed}).` };
  }
  const iframe = where === frame ? 'its <iframe>' : `the <iframe> of ${where.url}`;
  const cure =
    block.reason === 'IframeAttribute' ? `Add allow="tools" to ${iframe}.` : 'Its permissions policy forbids tools.';
  return { code: 'frame_not_allowed', message: `The frame ${frame.url} may not offer ${what}. ${cure}` };
}

function notOriginKeyed(what: string): Diagnostic {
  return {
    code: 'origin_agent_cluster',
    message: `The browser rejected ${what}, as window.originAgentCluster is false. No page of this origin may send the header Origin-Agent-Cluster: ?0.`,
  };
}

export function explainRejection(rejection: Rejection, seen: FrameState): Diagnostic {
  const { name, errorName, message, stack, exposedTo } = rejection;
  const what = show(name, 80);
  const about = { tool: name, source: positionInText(stack) };
  const blocked = errorName === 'NotAllowedError' && explainBlock(seen, what);
  if (blocked) return { ...blocked, ...about };
  const aboutExposure = message.includes('exposedTo');
  if (errorName === 'SecurityError' && !aboutExposure && !seen.originKeyed)
    return { ...notOriginKeyed(what), ...about };
  const reason = message.replace(/^Failed to execute 'registerTool' on 'ModelContext': /, '').replace(/\.?$/, '.');
  const given = aboutExposure && exposedTo ? ` It was given ${show(exposedTo, 200)}.` : '';
  const fix = REJECTION_FIXES.find(([sign]) => sign.test(reason))?.[1];
  return {
    code: 'registration_rejected',
    message: `The browser rejected ${what}: ${reason}${given}`,
    ...about,
    ...(fix && { fix }),
  };
}

/** For a form that is not in the catalog. Undefined if nothing is wrong with it, as forms register late. */
export function explainForm(
  { name, described }: DocumentFacts['forms'][number],
  seen: FrameState,
): Diagnostic | undefined {
  if (!name) return { code: 'form_incomplete', message: 'A form has a tooldescription but no toolname. Add one.' };
  const form = `the form ${show(name, 80)}`;
  const blocked = explainBlock(seen, form);
  if (blocked) return { ...blocked, tool: name };
  if (!described) return { code: 'form_incomplete', message: `Add a tooldescription to ${form}.`, tool: name };
  if (/^[\w.-]{1,128}$/.test(name)) return undefined;
  const message = `The browser did not register ${form}. ${NAME_RULE}`;
  return { code: 'registration_rejected', message, tool: name };
}

/** For a document that offers its tools somewhere other than the browser's own `document.modelContext`. */
export function explainEntryPoint(facts: DocumentFacts, tools: Tool[]): Diagnostic | undefined {
  const { registered, legacyStack, usedNativeApi, hasLegacyApi, polyfill } = facts;
  const source = positionInText(legacyStack ?? '');
  const old = 'navigator.modelContext, which Chrome 152 removed';
  const cure = "Register tools on the browser's own document.modelContext.";
  const forwarded = tools.flatMap(({ name, legacyApi }) => (legacyApi ? [name] : []));
  if (forwarded.length) {
    const message = `--legacy-api forwarded ${listOf(forwarded, 8)} from ${old}. ${cure}`;
    return { code: 'legacy_api', message, source, tools: forwarded };
  }
  if (registered) {
    if (!hasLegacyApi || usedNativeApi || legacyStack === undefined) return undefined;
    return { code: 'legacy_api', message: `The page uses ${old}; this browser still has it. ${cure}`, source };
  }
  // A page with forms may look for both entry points and need neither.
  if (tools.length && usedNativeApi) return undefined;
  const flag = facts.forwarded ? '' : ' Until then, --legacy-api lets you test them.';
  if (polyfill) {
    const message = `The page has a polyfill of ${polyfill}.modelContext, and no agent can see tools that only it knows. ${cure}`;
    return { code: 'polyfill_only', message: polyfill === 'navigator' ? message + flag : message };
  }
  if (legacyStack === undefined) return undefined;
  return { code: 'legacy_api', message: `The page asks for ${old}. ${cure}${flag}`, source };
}
