version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Fronts reach the store and the sandbox only through op and run.
        front:
          list-mode: lax
          files:
            - "**/internal/front/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/store
              desc: fronts translate, and the core decides
            - pkg: github.com/locum/locum/internal/sandbox
              desc: fronts translate, and the core decides
        # Imports point down: front, op, run, the packages that run builds on, and last record and util.
        op:
          list-mode: lax
          files:
            - "**/internal/op/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/front
              desc: imports point down
        run:
          list-mode: lax
          files:
            - "**/internal/run/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/front
              desc: imports point down
            - pkg: github.com/locum/locum/internal/op
              desc: imports point down
        foundations:
          list-mode: lax
          files:
            - "**/internal/engine/**"
            - "**/internal/check/**"
            - "**/internal/repo/**"
            - "**/internal/sandbox/**"
            - "**/internal/store/**"
            - "**/internal/config/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/front
              desc: imports point down
            - pkg: github.com/locum/locum/internal/op
              desc: imports point down
            - pkg: github.com/locum/locum/internal/run
              desc: imports point down
        util:
          list-mode: lax
          files:
            - "**/internal/util/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/util
          deny:
            - pkg: github.com/locum/locum/internal/
              desc: util imports only util
        record:
          list-mode: lax
          files:
            - "**/internal/record/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/
              desc: record imports nothing of ours
        verdict:
          list-mode: lax
          files:
            - "**/internal/run/verdict/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/record
          deny:
            - pkg: github.com/locum/locum/internal/
              desc: verdict imports only record
        # Each part of run may import only the parts that are listed for it, which lie below it, and never run itself.
        run-plan:
          list-mode: lax
          files:
            - "**/internal/run/plan/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/turn
            - github.com/locum/locum/internal/run/verify
            - github.com/locum/locum/internal/run/snapshot
            - github.com/locum/locum/internal/run/agents
            - github.com/locum/locum/internal/run/land
            - github.com/locum/locum/internal/run/ledger
            - github.com/locum/locum/internal/run/confine
            - github.com/locum/locum/internal/run/wording
            - github.com/locum/locum/internal/run/prompt
            - github.com/locum/locum/internal/run/verdict
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        run-turn-verify:
          list-mode: lax
          files:
            - "**/internal/run/turn/**"
            - "**/internal/run/verify/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/snapshot
            - github.com/locum/locum/internal/run/agents
            - github.com/locum/locum/internal/run/land
            - github.com/locum/locum/internal/run/ledger
            - github.com/locum/locum/internal/run/confine
            - github.com/locum/locum/internal/run/wording
            - github.com/locum/locum/internal/run/prompt
            - github.com/locum/locum/internal/run/verdict
            - github.com/locum/locum/internal/run/turn/tap
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        run-snapshot-agents:
          list-mode: lax
          files:
            - "**/internal/run/snapshot/**"
            - "**/internal/run/agents/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/land
            - github.com/locum/locum/internal/run/ledger
            - github.com/locum/locum/internal/run/confine
            - github.com/locum/locum/internal/run/wording
            - github.com/locum/locum/internal/run/prompt
            - github.com/locum/locum/internal/run/verdict
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        run-land:
          list-mode: lax
          files:
            - "**/internal/run/land/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/ledger
            - github.com/locum/locum/internal/run/confine
            - github.com/locum/locum/internal/run/wording
            - github.com/locum/locum/internal/run/prompt
            - github.com/locum/locum/internal/run/verdict
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        run-ledger:
          list-mode: lax
          files:
            - "**/internal/run/ledger/**"
            - "!**/ledgertest/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/confine
            - github.com/locum/locum/internal/run/wording
            - github.com/locum/locum/internal/run/prompt
            - github.com/locum/locum/internal/run/verdict
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        run-confine-wording-prompt:
          list-mode: lax
          files:
            - "**/internal/run/confine/**"
            - "**/internal/run/wording/**"
            - "**/internal/run/prompt/**"
            - "!$test"
          allow:
            - github.com/locum/locum/internal/run/verdict
          deny:
            - pkg: github.com/locum/locum/internal/run
              desc: the parts of run point down
        # This also holds for a part that has no rule above.
        run-parts:
          list-mode: lax
          files:
            - "**/internal/run/*/**"
            - "!$test"
          deny:
            - pkg: github.com/locum/locum/internal/run$
              desc: the parts of run do not import run
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked errors from printing, and from cleaning up with Close or Remove.
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
