// Which requests may leave the browser. Every command that blocks writes does it through this file.

import type { OutgoingRequest, Page } from '../browser/types.ts';
import { isLoopback, LOOPBACK_HOST } from '../model/routes.ts';
import { isCertainRead } from '../semantics/request-class.ts';
import { environmentError, type ProofError } from '../util/errors.ts';

/** `loopback` blocks writes to other hosts, since a page on this machine may still talk to a real server. */
export type WritePolicy = 'allow' | 'loopback' | 'block';

export interface WriteHooks {
  /** Requests to treat as writes, besides those that may be. */
  isWrite?(request: OutgoingRequest): boolean;
  /** Lets one through after all, such as a write that a routine was reviewed with. */
  except?(request: OutgoingRequest): boolean | Promise<boolean>;
  onBlocked?(request: OutgoingRequest): void;
}

/** The policy of drills and evals, which really write, but off loopback only with `--allow-writes`. */
export function loopbackPolicy(pageUrl: string, allowWrites = false): WritePolicy {
  if (allowWrites) return 'allow';
  return isLoopback(pageUrl) ? 'loopback' : 'block';
}

export function allowsWriteTo(policy: WritePolicy, url: string): boolean {
  return policy === 'allow' || (policy === 'loopback' && isLoopback(url));
}

/** For steps that cannot go on without a write that their policy blocks. */
export function writeBlocked(method: string, url: string): ProofError {
  return environmentError('write_blocked', `${method} ${url} was blocked. Pass --allow-writes to send it.`);
}

/** Lasts until the page is closed. Apply it before the first load, to cover that and its service worker. */
export async function applyWritePolicy(page: Page, policy: WritePolicy, hooks: WriteHooks = {}): Promise<void> {
  if (policy === 'allow') return;
  const isBlocked = async (request: OutgoingRequest): Promise<boolean> => {
    if (allowsWriteTo(policy, request.url) || (isCertainRead(request) && !hooks.isWrite?.(request))) return false;
    if (await hooks.except?.(request)) return false;
    hooks.onBlocked?.(request);
    return true;
  };
  const sockets = policy === 'block' ? {} : { exceptHosts: LOOPBACK_HOST.source };
  await Promise.all([page.blockRequests(isBlocked), page.blockSockets(sockets)]);
}
