// Browsers resolve loopback only. Names under .test lead there too, to stand for other sites and for remote hosts.
process.env.WEBMCP_PROOF_BROWSER_ARGS =
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';

// No test may reach a real model provider, or depend on who runs it.
for (const name of Object.keys(process.env)) {
  if (
    /^(OPENAI|ANTHROPIC|GOOGLE|GEMINI|OLLAMA|GITHUB)_|^(https?_proxy|HTTPS?_PROXY|PORT|CHROME_BIN|DATABASE_URL|FORCE_COLOR|WEBMCP_PROOF_RUN_DIR)$/.test(
      name,
    )
  ) {
    delete process.env[name];
  }
}
