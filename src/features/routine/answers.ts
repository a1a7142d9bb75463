import { matches } from '../../model/match.ts';
import type { CallRecord } from '../../model/records.ts';
import type { Json } from '../../util/json.ts';
import { FAILURE_SHAPES } from '../eval/format/results.ts';

const NO: Json[] = [FAILURE_SHAPES, { status: 'error' }];
/** From a read these may be plain data, such as the state of an order. */
const NO_TO_A_WRITE: Json[] = [{ ok: false }, { status: { $oneOf: ['failed', 'rejected', 'declined'] } }];

/** The record, as `refused` if the tool says no in one of the ways that sites use instead of `isError`. */
export function withPlainRefusal(record: CallRecord, writes: boolean): CallRecord {
  const saysNo = [...NO, ...(writes ? NO_TO_A_WRITE : [])].some((shape) => matches(record.value, shape));
  return record.status === 'completed' && saysNo ? { ...record, status: 'refused' } : record;
}
