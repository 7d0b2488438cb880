version: "2"

run:
  tests: true
  build-tags: [jaeger, upgrade]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hookline/hookline]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - loggercheck
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - testifylint
    - thelper
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # The layers. In a lax list the longest matching prefix decides, and what matches none is allowed.
    depguard:
      rules:
        engine:
          list-mode: lax
          files: ["**/engine/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - net/netip
            - net/textproto
            - net/url
            - github.com/hookline/hookline/api
          deny:
            - { pkg: github.com/hookline/hookline, desc: engine builds on api only }
            - { pkg: database/sql, desc: engine does no I/O }
            - { pkg: github.com/jackc, desc: engine does no I/O }
            - { pkg: io/fs, desc: engine does no I/O }
            - { pkg: log, desc: engine does no I/O }
            - { pkg: net, desc: engine does no I/O }
            - { pkg: os, desc: engine does no I/O }
            - { pkg: syscall, desc: engine does no I/O }
            - { pkg: go.opentelemetry.io, desc: engine does no I/O }
            - { pkg: github.com/asynkron/protoactor-go, desc: actors drive engine; it does not know them }
            - { pkg: github.com/ThreeDotsLabs, desc: routing drives engine; it does not know it }
            - { pkg: math/rand, desc: jitter is an argument }
        eventstore:
          list-mode: lax
          files: ["**/eventstore/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/migrations
            - github.com/hookline/hookline/internal/fair
          deny:
            - { pkg: github.com/hookline/hookline, desc: eventstore builds on engine and migrations only }
        actors:
          list-mode: lax
          files: ["**/actors/**", "!$test"]
          allow:
            - github.com/hookline/hookline/actors
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/internal/fair
          deny:
            - { pkg: github.com/hookline/hookline, desc: actors builds on engine and eventstore only }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
            - { pkg: database/sql, desc: SQL belongs in eventstore }
        httpapi:
          list-mode: lax
          files: ["**/httpapi/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/httpapi
            - github.com/hookline/hookline/api
            - github.com/hookline/hookline/internal/fair
          deny:
            - { pkg: github.com/hookline/hookline, desc: httpapi builds on engine and eventstore only }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
            - { pkg: database/sql, desc: SQL belongs in eventstore }
        adapters:
          list-mode: lax
          files: ["**/adapters/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/adapters/internal
            - github.com/hookline/hookline/internal/fair
          deny:
            - { pkg: github.com/hookline/hookline, desc: an adapter builds on engine only }
        migrations:
          list-mode: lax
          files: ["**/migrations/**", "!$test"]
          deny:
            - { pkg: github.com/hookline/hookline, desc: migrations imports nothing of ours }
        command:
          list-mode: lax
          files: ["**/cmd/hookline/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
          deny:
            - { pkg: github.com/hookline/hookline/internal, desc: test support stays out of the binary }

    errcheck:
      exclude-functions:
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (github.com/jackc/pgx/v5.Tx).Rollback

    exhaustive:
      default-signifies-exhaustive: true

    # Applies to engine only; see the exclusions.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: time is an argument
        - pattern: ^fmt\.Print
          msg: engine does no I/O

    gocognit:
      min-complexity: 30

    gosec:
      excludes:
        - G104 # errcheck covers it
        - G115 # flags every integer conversion
        - G304 # the operator names the files that are read
        - G404 # jitter and load need no secure randomness
        - G703 # as G304

    govet:
      enable: [nilness, unusedwrite]

    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{ max: 500 }]
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]

    thelper:
      tb: { name: false }

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^engine/
      # Tests hold made-up secrets, run programs and call the servers that they start.
      - linters: [forbidigo, gosec, noctx]
        path: _test\.go$
      - linters: [gosec]
        path: ^internal/
      # Its job is to run programs and to set the modes of folders.
      - linters: [gosec]
        path: ^adapters/localpg/
        text: G204|G302
