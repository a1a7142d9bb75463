import type { SocketPass, SocketRule } from '../types.ts';
import type { Kit } from './kit.ts';

/** The protocol can neither block a socket message nor say what sent it. */
export function watchSockets(kit: Kit): void {
  let rule: Required<SocketPass>[] | undefined;
  let openHosts: RegExp | undefined;
  kit.api.blockSockets = (next: SocketRule): void => {
    openHosts = next?.exceptHosts ? new RegExp(next.exceptHosts) : undefined;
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
  kit.isBlocked = (url: string): boolean => {
    if (kit.draining) return true;
    if (!rule || !openHosts) return rule !== undefined;
    // A data channel has no host.
    const host = URL.parse(url, location.href)?.hostname;
    return Boolean(host) && !openHosts.test(host as string);
  };
  /** Reports a message, and says whether it may leave. */
  const passes = (url: string, message: unknown, peer: boolean): boolean => {
    const data = typeof message === 'string' ? message.slice(0, 16_384) : '(binary)';
    const pass = kit.draining ? undefined : passFor(url, data);
    if (pass) pass.times--;
    const held = !pass && kit.isBlocked(url);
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

  // What these carry cannot be blocked once they are open, so under a block they do not open.
  const scope = globalThis as unknown as Record<string, (new (url: string) => object) | undefined>;
  for (const name of ['WebSocketStream', 'WebTransport']) {
    const Original = scope[name];
    if (!Original) continue;
    scope[name] = new Proxy(Original, {
      construct(target, args: unknown[], subclass): object {
        if (!kit.isBlocked(String(args[0])) || passFor(String(args[0])))
          return Reflect.construct(target, args, subclass);
        passes(String(args[0]), `(a ${name} connection)`, true);
        throw new TypeError('Failed to fetch');
      },
    });
  }
}
