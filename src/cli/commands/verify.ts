import { join, resolve } from 'node:path';
import { interruptedError } from '../../util/errors.ts';
import { displayPath, writeWhole } from '../../util/files.ts';
import { printable } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';

/** The browser flags of `verify` reach the commands in its gates. */
function browserVariables({ flags }: Context): NodeJS.ProcessEnv {
  const { executablePath: browser, browserArg } = flags;
  const args = [process.env.WEBMCP_PROOF_BROWSER_ARGS ?? '', ...(browserArg ?? [])];
  return {
    ...(browser && { WEBMCP_PROOF_BROWSER: /[\\/]/.test(browser) ? resolve(browser) : browser }),
    ...(browserArg && { WEBMCP_PROOF_BROWSER_ARGS: args.join('\n') }),
  };
}

async function run(context: Context, _: [], flags: { repeat?: boolean; quiet?: boolean }): Promise<Outcome> {
  const settings = await context.settings();
  const { config, dir, source } = settings.project;
  if (!source || !config.gates?.length)
    throw await (await import('../../features/evidence/propose.ts')).noGates(settings.project);
  // All of it now: a gate may rebuild or reinstall the files that we run from.
  const [{ verify, evidenceFolder }, { evidenceReports }, { gatesProblem }, { renderEvidence }, { allGates }] =
    await Promise.all([
      import('../../features/evidence/verify.ts'),
      import('../../features/evidence/reports.ts'),
      import('../../features/evidence/problem.ts'),
      import('../../features/evidence/view/terminal.ts'),
      import('../../features/evidence/view/words.ts'),
    ]);
  const lost = context.argv.filter((word) =>
    /^--(cdp|headed|no-webmcp|legacy-api|storage-state|allow-writes)\b/.test(word),
  );
  if (lost.length) context.progress(`Gates do not get ${lost.join(', ')}. Put such flags into a gate's own line.`);
  const evidence = await verify({
    settings,
    configFile: source.file,
    gates: config.gates,
    repeat: flags.repeat ?? false,
    failOnSkip: context.flags.failOnSkip ?? false,
    env: browserVariables(context),
    signal: context.signal,
    progress: (line) => context.progress(line),
    echo: (text) => void (flags.quiet || process.stderr.write(text)),
  });
  const inFolder = (name: string): string => displayPath(join(evidenceFolder(dir), name));
  const file = join(evidenceFolder(dir), 'verification.json');
  const { render } = await evidenceReports({
    file,
    evidence,
    intact: true,
  });
  writeWhole(join(evidenceFolder(dir), 'report.html'), render('html').text);
  writeWhole(join(evidenceFolder(dir), 'summary.md'), render('markdown').text);
  const stopped = allGates(evidence).find(({ status }) => status === 'failed' || status === 'blocked');
  const footer = [
    stopped?.log && `Output of the gate that stopped it: ${inFolder(stopped.log)}`,
    evidence.repeat &&
      stopped &&
      !config.evidence?.setup &&
      'A clean checkout has no dependencies: see evidence.setup.',
    `Evidence: ${displayPath(file)}`,
    `Report: ${inFolder('report.html')}`,
  ].filter(Boolean);
  return {
    data: { ...evidence, file: displayPath(file) },
    text: () => `\n${renderEvidence(evidence, context.style)}\n\n${context.style.dim(printable(footer.join('\n')))}`,
    problem: context.signal.aborted ? interruptedError() : gatesProblem(evidence),
  };
}

export const define: Define = (program, act) => {
  program
    .command('verify')
    .summary("run the config's gates and write evidence of what they show")
    .description(
      "Runs the config's gates in order, stops at the first that does not pass, and writes evidence/latest. " +
        'Without gates, it proposes some from package.json.',
    )
    .option('--repeat', 'run them again in a clean checkout of the commit, as E5 needs')
    .option('--quiet', "keep the gates' output in their logs only")
    .addHelpText('after', examples('verify', 'verify --repeat'))
    .action(act(run));
};
