// Everything that reads evidence once it is written.
export { checkEvidence, editsOf, gatesProblem, loadEvidence, objectionsError } from './check.ts';
export { inTotoStatement } from './in-toto.ts';
export { loadShown } from './reports.ts';
export { readSiteVersion } from './site-version.ts';
export { renderEvidence, renderValid } from './view/terminal.ts';
