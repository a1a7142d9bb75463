import type { AgentsConfig } from '../config/project/agents.ts';
import { usageError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import type { AgentProfile } from './profile.ts';
import { brave } from './profiles/brave.ts';
import { chatgpt } from './profiles/chatgpt.ts';
import { chrome } from './profiles/chrome.ts';

const BUILT_IN = [chatgpt, brave, chrome];

function unknownAgent(name: string, known: string[]): Error {
  const advice = `Known: ${known.join(', ')}. To add one, give its limits under "agents" in the config.`;
  return usageError('usage', `No agent "${name}".${didYouMean(name, known)} ${advice}`);
}

/** The built-in profiles as the config changes them, then its own. `named` are those of `--agent`. */
export function agentProfiles(config: AgentsConfig, named: readonly string[] = []): AgentProfile[] {
  const profiles = new Map(BUILT_IN.map((profile) => [profile.name, profile]));
  const isList = typeof config === 'string' || Array.isArray(config);
  for (const [name, settings] of Object.entries(isList ? {} : (config ?? {}))) {
    const { title, required = true, ...values } = settings ?? {};
    // A profile without limits would always pass, so a misspelled name must not become one.
    if (!profiles.has(name) && !Object.keys(values).length) throw unknownAgent(name, [...profiles.keys()]);
    const base = profiles.get(name) ?? { name, title: name, limits: {} };
    const own = Object.entries(values).map(([key, value]) => [
      key,
      value === null ? undefined : { value, source: 'reported', reference: 'your config' },
    ]);
    const limits = { ...base.limits, ...Object.fromEntries(own) };
    profiles.set(name, { ...base, title: title ?? base.title, required, limits });
  }
  for (const name of [...(isList ? [config].flat() : []), ...named]) {
    const profile = profiles.get(name);
    if (!profile) throw unknownAgent(name, [...profiles.keys()]);
    profiles.set(name, { ...profile, required: true });
  }
  return [...profiles.values()];
}

export const agentProfile = (config: AgentsConfig, name: string): AgentProfile =>
  agentProfiles(config, [name]).find((profile) => profile.name === name) as AgentProfile;
