import { InvalidArgumentError } from 'commander';
import type { EvidenceCheckOptions } from '../../api/evidence.ts';
import type { Level } from '../../features/evidence/index.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { optionsOf } from '../operation.ts';

function level(text: string): Level {
  if (/^E?[1-5]$/i.test(text)) return `E${text.at(-1)}` as Level;
  throw new InvalidArgumentError('Give a level from E1 to E5.');
}

async function check(context: Context, [file]: [string?], flags: EvidenceCheckOptions): Promise<Outcome> {
  const { checkEvidence } = await import('../../api/evidence.ts');
  return checkEvidence(file, { ...optionsOf(context), ...flags });
}

async function exportStatement(context: Context, [file]: [string?], flags: { output?: string }): Promise<Outcome> {
  const { exportEvidence } = await import('../../api/evidence.ts');
  return exportEvidence(file, { ...optionsOf(context), ...flags });
}

export const define: Define = (program, act) => {
  const file = 'the evidence (default: evidence/latest/verification.json)';
  const evidence = program
    .command('evidence')
    .description('check that evidence holds for a commit, or export it')
    .addHelpText('after', examples('evidence check --min-level E3', 'evidence export -o test-result.intoto.json'));
  evidence
    .command('check')
    .description('fail unless the evidence is for this commit, from a clean tree, passed and unedited')
    .argument('[file]', file)
    .option('--ref <ref>', 'the tag, branch or commit that it must hold for (default: HEAD and the working tree)')
    .option('--min-level <level>', 'the minimum level, from E1 to E5', level)
    .option('--site <url>', 'a URL that returns the site version, which must be that commit too')
    .option('--site-path <path>', 'the path of the version in a JSON response')
    .addHelpText('after', examples('evidence check', 'evidence check --ref v1.4.0 --min-level E3'))
    .action(act(check));
  evidence
    .command('export')
    .description('write the evidence as an unsigned in-toto test-result statement')
    .argument('[file]', file)
    .option('-o, --output <file>', 'where it goes (default: standard output)')
    .addHelpText('after', examples('evidence export -o test-result.intoto.json'))
    .action(act(exportStatement));
};
