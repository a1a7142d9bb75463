import type { Context } from '../../context.ts';

/** Whether a person sits at the other end. */
export function canPrompt({ flags }: Context): boolean {
  return !flags.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** Keys that were pressed before the question stood there are no answer to it. */
async function dropTypedAhead(): Promise<void> {
  const { stdin } = process;
  stdin.setRawMode(true).resume();
  await new Promise((resolve) => setTimeout(resolve, 100));
  stdin.pause().setRawMode(false);
}

export async function askYes(message: string, { signal }: Context): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  await dropTypedAhead();
  return (await confirm({ message, initialValue: false, signal })) === true;
}

export async function askWhich(
  message: string,
  options: { value: string; label: string }[],
  { signal }: Context,
): Promise<string | undefined> {
  const { select } = await import('@clack/prompts');
  await dropTypedAhead();
  const answer = await select({ message, options, maxItems: 12, signal });
  return typeof answer === 'string' ? answer : undefined;
}
