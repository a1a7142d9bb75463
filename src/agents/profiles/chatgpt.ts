import type { AgentProfile } from '../profile.ts';

const docs = { source: 'documented', reference: 'https://learn.chatgpt.com/docs/webmcp' } as const;
// The issue reports the silent shutdown. The numbers are third parties' readings of the desktop app, which takes them
// from a remote configuration, so OpenAI can change them without a release.
const reports = { source: 'reported', reference: 'https://github.com/webmachinelearning/webmcp/issues/293' } as const;

/** The built-in browser of the desktop app. */
export const chatgpt: AgentProfile = {
  name: 'chatgpt',
  title: 'ChatGPT',
  asOf: '2026-12-25',
  limits: {
    formTools: { value: false, ...docs },
    frameTools: { value: false, ...docs },
    maxTools: { value: 100, ...reports },
    maxDescriptorBytes: { value: 65_536, ...reports },
    maxCatalogChanges: { value: 10, ...reports },
  },
};
