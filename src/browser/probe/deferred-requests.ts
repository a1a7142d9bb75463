import type { Kit } from './kit.ts';

/** Requests that the browser itself sends later, without the page and past every interceptor. */
export function watchDeferredRequests(kit: Kit): void {
  const send = (...args: unknown[]): void => void fetch(...(args as [string])).catch(() => {});
  const requestOf = (given: unknown): Request => (given instanceof Request ? given : new Request(String(given)));

  kit.wrap(globalThis, 'fetchLater', (call, args) => {
    const [input, given] = args as [unknown, (RequestInit & { activateAfter?: number }) | undefined];
    const request = requestOf(input);
    // Sent as a plain request, it meets the block.
    if (kit.isBlocked(request.url)) {
      send(...args);
      return { activated: false };
    }
    const copy = request.clone();
    const ours = new AbortController();
    const signal = AbortSignal.any([ours.signal, given?.signal ?? request.signal]);
    const result = call(input, { ...given, signal }) as { activated: boolean };
    const end = kit.begin(given?.activateAfter ?? 60_000, () => {
      if (result.activated) return;
      ours.abort();
      send(copy, given);
    });
    signal.addEventListener('abort', end);
    if (given?.activateAfter !== undefined) kit.nativeTimeout(end, given.activateAfter + 50);
    return result;
  });

  kit.wrap(kit.prototypeOf('BackgroundFetchManager'), 'fetch', (call, args) => {
    const requests = [args[1]].flat().map(requestOf);
    if (requests.some(({ url }) => kit.isBlocked(url))) {
      for (const request of requests) send(request);
      return Promise.reject(new TypeError('Failed to fetch'));
    }
    for (const { method, url } of requests) kit.report({ type: 'request', method, url, cause: kit.cause });
    return call(...args);
  });
}
