/** The model ids that help texts, errors and generated files show. Providers retire ids, so they are kept here only. */
export const EXAMPLE_MODELS = {
  hosted: 'openai:gpt-6-luna',
  local: 'qwen3',
  /** What webmcp-evals uses when no model is named. */
  webmcpEvalsDefault: 'gemini-3.5-flash',
} as const;

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];
