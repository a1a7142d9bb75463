# The project's own gates: node dist/cli.js verify
# Commands that run in this folder read this file too, so it holds nothing but gates.
gates:
  - name: lint
    run: npm run lint
    static: true
  - name: typecheck
    run: npm run typecheck
    static: true
  - name: tests
    run: npm test
    junit: .webmcp-proof/junit.xml
    # These tests start runs that are meant to fail.
    runs: false
  - name: example
    run: node dist/cli.js test --config examples/trainings/webmcp-proof.config.yaml
