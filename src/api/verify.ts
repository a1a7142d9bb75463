import { join, resolve } from 'node:path';
import {
  allGates,
  EVIDENCE_FILE,
  type Evidence,
  evidenceFolder,
  loadEvidenceReader,
  loadGateProposal,
  loadVerifier,
} from '../features/evidence/index.ts';
import { REPORTERS } from '../report/reporters.ts';
import { openGivenRun } from '../report/sources.ts';
import { loadAllViews, openRun } from '../report/views.ts';
import { loadSettings } from '../runtime/settings.ts';
import { flagWords } from '../runtime/site-flags.ts';
import { interruptedError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { printable } from '../util/text.ts';
import type { CommonOptions, Outcome } from './operation.ts';
import { writeReports } from './reports.ts';

export interface VerifyOptions extends CommonOptions {
  /** Run the gates again in a clean checkout. */
  repeat?: boolean;
}

/** The choice of browser reaches the commands in the gates through the environment. No other option does. */
function gateVariables(options: VerifyOptions): NodeJS.ProcessEnv {
  const { executablePath: browser, browserArgs, cdp, headed, webmcp, legacyApi, storageState, allowWrites } = options;
  const lost = flagWords({
    cdp: !!cdp,
    headed,
    noWebmcp: webmcp === false,
    legacyApi,
    storageState: !!storageState,
    allowWrites,
  });
  if (lost.length) options.log?.(`Gates do not get ${lost.join(', ')}. Put such flags into a gate's own line.`);
  const args = [process.env.WEBMCP_PROOF_BROWSER_ARGS ?? '', ...(browserArgs ?? [])];
  return {
    ...(browser && { WEBMCP_PROOF_BROWSER: /[\\/]/.test(browser) ? resolve(browser) : browser }),
    ...(browserArgs && { WEBMCP_PROOF_BROWSER_ARGS: args.join('\n') }),
  };
}

/** Runs the config's gates and writes the evidence, with its reports. */
export async function verify(options: VerifyOptions = {}): Promise<Outcome<Evidence & { file: string }>> {
  const { repeat = false, failOnSkip = false, signal = new AbortController().signal, style } = options;
  const settings = await loadSettings(options, options.redactor);
  const { config, source } = settings.project;
  if (!source || !config.gates?.length) throw await (await loadGateProposal()).noGates(settings.project);
  // Everything loads now: a gate may rebuild or reinstall the files that we run from.
  const [verifier, { gatesProblem, loadShown, renderEvidence }] = await Promise.all([
    loadVerifier(),
    loadEvidenceReader(),
    loadAllViews(),
    REPORTERS.html.load(),
    REPORTERS.markdown.load(),
  ]);
  const evidence = await verifier.verify({
    ...{ settings, repeat, failOnSkip, signal },
    configFile: source.file,
    gates: config.gates,
    env: gateVariables(options),
    openRun: openGivenRun,
    progress: (line) => options.log?.(line),
    echo: (text) => options.echo?.(text),
  });

  const inFolder = (name: string): string => join(evidenceFolder(settings.project), name);
  const [file, html] = [inFolder(EVIDENCE_FILE), inFolder('report.html')];
  const { shown, runs } = await loadShown({ file, evidence, intact: true }, openRun);
  const written = await writeReports(
    runs,
    {
      reporter: [
        { name: 'html', file: html },
        { name: 'markdown', file: inFolder('summary.md') },
      ],
    },
    shown,
  );
  if (written.problem) throw written.problem;
  const stopped = allGates(evidence).find(({ status }) => status === 'failed' || status === 'blocked');
  const footer = [
    stopped?.log && `Output of the gate that stopped it: ${displayPath(inFolder(stopped.log))}`,
    evidence.repeat &&
      stopped &&
      !config.evidence?.setup &&
      'A clean checkout has no dependencies: see evidence.setup.',
    `Evidence: ${displayPath(file)}`,
    `Report: ${displayPath(html)}`,
  ].filter(Boolean);
  return {
    data: { ...evidence, file: displayPath(file) },
    problem: signal.aborted ? interruptedError() : gatesProblem(evidence),
    text: style && `\n${renderEvidence(evidence, style)}\n\n${style.dim(printable(footer.join('\n')))}`,
  };
}
