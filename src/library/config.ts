import type { UserConfig } from './config-type.ts';

/** Gives `webmcp-proof.config.ts` its types. It returns its argument. */
export function defineConfig(config: UserConfig): UserConfig {
  return config;
}
