name: webmcp-proof
description: Prove that a page's WebMCP tools work, and show each failure on its line of the pull request.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: The webmcp-proof command, such as test, eval, check, verify or report.
    default: test
  args:
    description: Its arguments, one a line. No shell reads them, so they take no quotes.
    default: ""
  url:
    description: The site, as --url.
    default: ""
  shard:
    description: The part to run, like 2/4, as --shard.
    default: ""
  annotations:
    description: Whether failures become annotations and a job summary; true or false.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  exit-code:
    description: 0 passed, 1 a check failed, 2 wrong usage, 3 the environment failed, 4 a person must decide.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    # Inputs travel in the environment, so that none of them can become part of a script.
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROOF_COMMAND: ${{ inputs.command }}
        PROOF_ARGS: ${{ inputs.args }}
        PROOF_URL: ${{ inputs.url }}
        PROOF_SHARD: ${{ inputs.shard }}
        PROOF_ANNOTATIONS: ${{ inputs.annotations }}
      run: node "$GITHUB_ACTION_PATH/scripts/action.mjs"
