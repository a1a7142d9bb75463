import type { Session } from './connection.ts';

/** Lets go of a target that is someone else's, in a browser that we share. */
export function release(session: Session): void {
  void session.attempt('Runtime.runIfWaitingForDebugger');
  void session.connection.root.attempt('Target.detachFromTarget', { sessionId: session.id });
}
