import type { BrowserOptions } from '../types.ts';

/** Nothing that talks to the outside or asks a person, and no throttling of pages that nobody looks at. */
const QUIET = [
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-back-forward-cache',
  '--disable-breakpad',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-hang-monitor',
  '--disable-ipc-flooding-protection',
  '--disable-popup-blocking',
  '--disable-prompt-on-repost',
  '--disable-search-engine-choice-screen',
  // It crashes Chrome for Testing on Windows.
  '--disable-stack-profiler',
  '--disable-sync',
  // Without these two, the browser can start itself again on Windows and lose our pipe.
  '--do-not-de-elevate',
  '--edge-skip-compat-layer-relaunch',
  '--enable-unsafe-swiftshader',
  '--force-color-profile=srgb',
  '--metrics-recording-only',
  '--password-store=basic',
  '--use-mock-keychain',
  '--window-size=1280,800',
];

const FEATURES_OFF = [
  // With it, what a document says as it navigates away is lost now and then: a tool's answer, or its last request.
  // It also doubles the cost of a navigation.
  'RenderDocument',
  'HttpsUpgrades',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'TcpPortRandomizationWin',
  'Translate',
  'msForceBrowserSignIn',
];

/** The last `--enable-features` wins and would turn WebMCP off in silence, so all lists become one. */
export function mergeList(flag: string, ours: readonly string[], given: readonly string[]): string[] {
  const theirs = given.filter((arg) => arg.startsWith(`${flag}=`)).flatMap((arg) => arg.slice(flag.length + 1) || []);
  return ours.length + theirs.length ? [`${flag}=${[...ours, ...theirs].join(',')}`] : [];
}

export function launchArguments({ args = [], headed, webmcp = true }: BrowserOptions, profile: string): string[] {
  const enabled = mergeList('--enable-features', webmcp ? ['WebMCP'] : [], args);
  // Disabling wins over enabling, so a feature that the user asks for leaves our list.
  const wanted = enabled.join().split(/[=,:<]/);
  const disabled = FEATURES_OFF.filter((feature) => !wanted.includes(feature));
  return [
    ...QUIET,
    ...(headed ? [] : ['--headless', '--hide-scrollbars', '--mute-audio']),
    // Chromium will not start as root with its sandbox; everyone else keeps it.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...args.filter((arg) => !/^--(enable|disable)-features=/.test(arg)),
    ...enabled,
    ...mergeList('--disable-features', disabled, args),
    `--user-data-dir=${profile}`,
    '--remote-debugging-pipe',
    '--no-startup-window',
  ];
}
