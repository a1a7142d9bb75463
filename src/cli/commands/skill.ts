import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  program
    .command('skill')
    .summary('print or install the instructions for a coding agent')
    .description('Print a SKILL.md that teaches a coding agent to check and test WebMCP tools with this version.')
    .option('--install [dir]', 'write it to DIR/webmcp-proof/ (default: .agents/skills and .claude/skills)')
    .addHelpText('after', examples('skill --install', 'skill --install ~/.claude/skills'))
    .action(
      act(async (_context, _args, { install }: { install?: string | true }) => {
        const { installSkill, showSkill } = await import('../../api/skill.ts');
        return install === undefined ? showSkill() : installSkill(install === true ? undefined : install);
      }),
    );
};
