/** How to change a draft. It is written in the terms of where the draft was made. */
export interface Advice {
  input(field: string): string;
  key(tool: string, path: string): string;
  pick: string;
  account: string;
  unsubmittedForm: string;
  statusWithoutKey: string;
}

export const FLAG_ADVICE: Advice = {
  input: (field) => `To enter it on each run, save with --input ${field}=VALUE.`,
  key: (tool, path) => `If it is an idempotency key, save with --key ${tool}:${path}.`,
  pick: 'To pick by a field, give its value with --input when saving, or add it under "where".',
  account: 'To tie it to one account, save with --account TOOL:PATH.',
  unsubmittedForm: 'To keep it, open the session with --headed, press its button, and save again.',
  statusWithoutKey: 'Name its argument with --key TOOL:PATH.',
};
