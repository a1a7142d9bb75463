/**
 * Throw this from an operation to reject the request permanently: its writes are rolled back, and the rejection is
 * stored as the key's outcome. `reason` is a stable code such as `sold_out`; `details` become fields of the answer.
 */
export class Rejection extends Error {
  override readonly name = 'Rejection';
  readonly reason: string;
  readonly details: Record<string, unknown>;

  constructor(reason: string, details: Record<string, unknown> = {}) {
    super(reason);
    this.reason = reason;
    this.details = details;
  }
}
