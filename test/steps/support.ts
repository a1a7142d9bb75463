import { parseYamlDocument } from '../../src/formats/parse-yaml.ts';
import { steps, stepsAt } from '../../src/formats/steps.ts';
import { validate } from '../../src/formats/validate.ts';
import { checkSteps } from '../../src/steps/plan.ts';

/** A YAML list of steps, read and checked as a file's would be. */
export function readSteps(yaml: string, known: string[] = []) {
  const document = parseYamlDocument(yaml, 'steps.yaml');
  const list = stepsAt(document, [], validate(document, steps));
  checkSteps(list, known);
  return list;
}
