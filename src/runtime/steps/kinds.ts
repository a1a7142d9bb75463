import type { StepKind } from '../../config/steps.ts';
import { awaitCall } from './kinds/await.ts';
import { call } from './kinds/call.ts';
import { cancel } from './kinds/cancel.ts';
import { click } from './kinds/click.ts';
import { dialog } from './kinds/dialog.ts';
import { fault } from './kinds/fault.ts';
import { fill } from './kinds/fill.ts';
import { goto } from './kinds/goto.ts';
import { press } from './kinds/press.ts';
import { reload } from './kinds/reload.ts';
import { request } from './kinds/request.ts';
import type { RunStep } from './types.ts';

export const STEP_KINDS: { [Kind in StepKind]: RunStep<Kind> } = {
  call,
  await: awaitCall,
  cancel,
  goto,
  reload,
  click,
  fill,
  press,
  dialog,
  request,
  fault,
  expect: async () => ({}),
};
