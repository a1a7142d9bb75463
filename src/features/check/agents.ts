import type { AgentProfile } from '../../agents/profile.ts';
import { judgeAgents } from '../../agents/verdict.ts';
import type { Subject } from '../../explore/audit.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { AgentVerdict } from '../../model/agents.ts';

/** Longer input comes from a boundary probe, and a result that echoes it says nothing of ordinary use. */
const ORDINARY_INPUT_CHARS = 300;

function ordinaryCalls({ observations, recipe }: Subject): Subject['observations'][number]['call'][] {
  const probes = observations.filter(
    ({ probe }) => probe.validity === 'valid' && JSON.stringify(probe.input).length <= ORDINARY_INPUT_CHARS,
  );
  return [...(recipe ? [recipe.step.call] : []), ...probes.map(({ call }) => call)];
}

/** Judges the page's tools as loaded, and as each call that revealed more left them. */
export function pageVerdicts(
  profiles: readonly AgentProfile[],
  { name, url, catalog, subjects, diagnostics }: MappedPage,
): AgentVerdict[] {
  const listings = [...new Set([catalog, ...subjects.map(({ beside }) => beside)])];
  const legacyTools = diagnostics.flatMap(({ code, tools = [] }) => (code === 'legacy_api' ? tools : []));
  const calls = subjects.flatMap(ordinaryCalls);
  return judgeAgents(profiles, { where: name, documents: [{ url, listings }], calls, legacyTools });
}
