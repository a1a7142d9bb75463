import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/environment.ts',
    reporters: ['default', 'junit'],
    outputFile: { junit: '.webmcp-proof/junit.xml' },
    // Generous, because a busy machine must never look like a failure.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests mostly wait for a browser, so one worker more than Vitest's default still pays.
    maxWorkers: process.env.CI ? 3 : 2,
  },
});
