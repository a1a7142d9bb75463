import type { AgentProfile } from '../profile.ts';

const guide = { source: 'documented', reference: 'https://developer.chrome.com/docs/ai/webmcp/secure-tools' } as const;

/** No single agent: what Chrome advises, what Lighthouse warns of, and what Chrome's example extension does. */
export const chrome: AgentProfile = {
  name: 'chrome',
  title: "Chrome's guidance",
  asOf: '2026-12-25',
  limits: {
    advisedTools: {
      value: 40,
      source: 'documented',
      reference: 'https://github.com/GoogleChrome/lighthouse/pull/17221',
    },
    advisedNameChars: { value: 30, ...guide },
    advisedDescriptionChars: { value: 500, ...guide },
    advisedParameterDescriptionChars: { value: 150, ...guide },
    advisedOutputChars: { value: 1_500, ...guide },
    truncateOutputChars: {
      value: 8_000,
      source: 'documented',
      reference: 'https://github.com/GoogleChromeLabs/webmcp-extension',
    },
  },
};
