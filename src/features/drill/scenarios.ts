import type { ScenarioName } from '../../model/drill-result.ts';
import { baseline } from './scenarios/baseline.ts';
import { changedInput } from './scenarios/changed-input.ts';
import { concurrent } from './scenarios/concurrent.ts';
import { gatewayError } from './scenarios/gateway-error.ts';
import { lostRequest } from './scenarios/lost-request.ts';
import { lostResponse } from './scenarios/lost-response.ts';
import { otherAccount } from './scenarios/other-account.ts';
import { reload } from './scenarios/reload.ts';
import { slowResponse } from './scenarios/slow-response.ts';
import type { Scenario } from './types.ts';

export const SCENARIOS: Record<ScenarioName, Scenario> = {
  baseline,
  'lost-response': lostResponse,
  'lost-request': lostRequest,
  'gateway-error': gatewayError,
  'slow-response': slowResponse,
  concurrent,
  reload,
  'changed-input': changedInput,
  'other-account': otherAccount,
};
