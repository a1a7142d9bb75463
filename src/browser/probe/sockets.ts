import type { SocketPass, SocketRule } from '../types.ts';
import type { Kit } from './kit.ts';

/** The protocol can neither hold a socket message back nor say what sent it. */
export function watchSockets(kit: Kit): void {
  let rule: Required<SocketPass>[] | undefined;
  kit.api.holdSockets = (next: SocketRule): void => {
    const passes = next?.except?.map((pass) => (typeof pass === 'string' ? { url: pass } : pass)) ?? [];
    rule = next ? passes.map((pass) => ({ times: Number.POSITIVE_INFINITY, contains: '', ...pass })) : undefined;
  };
  const passFor = (url: string, data?: string): Required<SocketPass> | undefined => {
    const segments = url.replace(/\?.*/, '').split('/');
    return rule?.find(({ url: allowed, times, contains }) => {
      const wanted = allowed.split('/');
      const fits =
        wanted.length === segments.length && wanted.every((part, at) => part === '*' || part === segments[at]);
      return fits && times > 0 && (data ?? '').includes(contains);
    });
  };
  /** Reports a message, and says whether it may leave. */
  const passes = (url: string, message: unknown, peer: boolean): boolean => {
    const data = typeof message === 'string' ? message.slice(0, 16_384) : '(binary)';
    const pass = passFor(url, data);
    if (pass) pass.times--;
    const held = rule !== undefined && !pass;
    kit.report({ type: 'socket', url, data, held, peer, cause: kit.cause });
    return !held;
  };

  kit.wrap(kit.prototypeOf('WebSocket'), 'send', (call, args, self) => {
    const { url, readyState, OPEN } = self as WebSocket;
    return readyState !== OPEN || passes(url, args[0], false) ? call(...args) : undefined;
  });
  kit.wrap(kit.prototypeOf('RTCDataChannel'), 'send', (call, args, self) => {
    const { label, readyState } = self as RTCDataChannel;
    return readyState !== 'open' || passes(`rtc:${label}`, args[0], true) ? call(...args) : undefined;
  });

  // What these carry cannot be held once they are open, so while writes are held they do not open.
  const scope = globalThis as unknown as Record<string, (new (url: string) => object) | undefined>;
  for (const name of ['WebSocketStream', 'WebTransport']) {
    const Original = scope[name];
    if (!Original) continue;
    scope[name] = new Proxy(Original, {
      construct(target, args: unknown[], subclass): object {
        if (!rule || passFor(String(args[0]))) return Reflect.construct(target, args, subclass);
        passes(String(args[0]), `(a ${name} connection)`, true);
        throw new TypeError('Failed to fetch');
      },
    });
  }
  // The browser sends a deferred request once the page has gone, when nothing can stop it.
  kit.wrap(globalThis, 'fetchLater', (call, args) => {
    if (!rule) return call(...args);
    fetch(...(args as [string])).catch(() => {});
    return { activated: false };
  });
}
