import { defineConfig } from 'vitest/config';

// Generous, because a busy machine must never look like a failure.
const shared = { setupFiles: 'test/support/environment.ts', testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: 'unit', include: ['test/unit/**/*.test.ts'] } },
      {
        test: {
          ...shared,
          name: 'e2e',
          include: ['test/**/*.test.ts'],
          exclude: ['test/unit/**'],
          globalSetup: 'test/support/build.ts',
        },
      },
    ],
    reporters: ['default', 'junit'],
    outputFile: { junit: '.webmcp-proof/junit.xml' },
    // Tests mostly wait for a browser, so one worker more than Vitest's default still pays.
    maxWorkers: process.env.CI ? 3 : 2,
  },
});
