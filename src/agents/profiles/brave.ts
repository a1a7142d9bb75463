import type { Sourced } from '../../model/agents.ts';
import type { AgentProfile } from '../profile.ts';

const code = (file: string): Sourced => ({
  source: 'source_code',
  reference: `https://github.com/brave/brave-core/blob/master/components/ai_chat/${file}`,
});
const contentTool = code('content/browser/content_tool.cc');

export const brave: AgentProfile = {
  name: 'brave',
  title: 'Brave Leo',
  asOf: '2026-12-25',
  limits: {
    frameTools: { value: false, ...code('content/browser/associated_web_contents_content.cc') },
    keepFirstTools: { value: 30, ...code('core/browser/associated_content_manager.cc') },
    namePrefix: { value: 'web_{host}_', ...contentTool },
    // Leo does not shorten a name. Its source names this as the limit of Bedrock, which serves its models.
    maxNameChars: { value: 64, ...contentTool },
    schemaKeywords: { value: ['properties', 'required'], ...contentTool },
  },
};
