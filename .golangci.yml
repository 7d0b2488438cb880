version: "2"

run:
  tests: true
  build-tags: [jaeger, planted, upgrade]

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
        producers:
          list-mode: lax
          files: ["${config-path}/api/**", "${config-path}/client/**", "${config-path}/outbox/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
          deny:
            - { pkg: github.com/hookline/hookline, desc: what a producer imports builds on api only }
        client:
          list-mode: lax
          files: ["${config-path}/api/**", "${config-path}/client/**", "!$test"]
          deny:
            - { pkg: cel.dev, desc: a client needs none of the server }
            - { pkg: github.com/asynkron, desc: a client needs none of the server }
            - { pkg: github.com/jackc, desc: a client needs none of the server }
        broker:
          list-mode: lax
          files: ["${config-path}/broker/**", "!$test"]
          allow:
            - github.com/hookline/hookline/broker$
            - github.com/hookline/hookline/broker/internal
            - github.com/hookline/hookline/internal/wait
          deny:
            - { pkg: github.com/hookline/hookline, desc: a driver knows nothing of the server or of other drivers }
        broker-clients:
          list-mode: lax
          files: ["$all", "!**/broker/nats/**", "!**/broker/kafka/**", "!**/cmd/hookline/**", "!**/testkit/**", "!**/benchmarks/**", "!$test"]
          deny:
            - { pkg: github.com/nats-io, desc: a program links only the brokers that it imports }
            - { pkg: github.com/twmb/franz-go, desc: a program links only the brokers that it imports }
            - { pkg: github.com/hookline/hookline/broker/, desc: a program links only the brokers that it imports }
        engine:
          list-mode: lax
          files: ["**/engine/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
            - net/netip
            - net/textproto
            - net/url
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
        migrations:
          list-mode: lax
          files: ["**/migrations/**", "!$test"]
          deny:
            - { pkg: github.com/hookline/hookline, desc: migrations imports nothing of ours }
        eventstore:
          list-mode: lax
          files: ["**/eventstore/**", "!**/storetest/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/internal/convert
            - github.com/hookline/hookline/internal/failures
            - github.com/hookline/hookline/internal/fair
            - github.com/hookline/hookline/internal/wait
            - github.com/hookline/hookline/migrations
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: eventstore builds on engine and migrations only }
        room-pg:
          list-mode: lax
          files: ["**/eventstore/internal/pg/**", "!$test"]
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-nodes:
          list-mode: lax
          files: ["**/eventstore/nodes/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-catalog:
          list-mode: lax
          files: ["**/eventstore/catalog/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-journal:
          list-mode: lax
          files: ["**/eventstore/journal/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
            - github.com/hookline/hookline/eventstore/nodes
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-dispatch:
          list-mode: lax
          files: ["**/eventstore/dispatch/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
            - github.com/hookline/hookline/eventstore/nodes
            - github.com/hookline/hookline/eventstore/journal
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-upkeep:
          list-mode: lax
          files: ["**/eventstore/upkeep/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
            - github.com/hookline/hookline/eventstore/nodes
            - github.com/hookline/hookline/eventstore/catalog
            - github.com/hookline/hookline/eventstore/journal
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        room-query:
          list-mode: lax
          files: ["**/eventstore/query/**", "!$test"]
          allow:
            - github.com/hookline/hookline/eventstore/internal/pg
            - github.com/hookline/hookline/eventstore/journal
            - github.com/hookline/hookline/eventstore/upkeep
          deny:
            - { pkg: github.com/hookline/hookline/eventstore, desc: no arrow points back to that room }
        adapters:
          list-mode: lax
          files: ["**/adapters/**", "!$test"]
          allow:
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/internal/fair
            - github.com/hookline/hookline/internal/shell
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: an adapter builds on engine only }
        actors:
          list-mode: lax
          files: ["**/actors/**", "!$test"]
          allow:
            - github.com/hookline/hookline/actors
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore$
            - github.com/hookline/hookline/eventstore/dispatch
            - github.com/hookline/hookline/eventstore/journal
            - github.com/hookline/hookline/eventstore/nodes
            - github.com/hookline/hookline/internal/failures
            - github.com/hookline/hookline/internal/fair
            - github.com/hookline/hookline/internal/wait
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: actors builds on engine and eventstore only }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
            - { pkg: database/sql, desc: SQL belongs in eventstore }
        consumer:
          list-mode: lax
          files: ["**/internal/consumer/**", "!$test"]
          allow:
            - github.com/hookline/hookline/broker$
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/internal/failures
            - github.com/hookline/hookline/internal/wait
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: the consumer builds on engine and eventstore and knows no driver }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
        service:
          list-mode: lax
          files: ["**/internal/service/**", "**/internal/input/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore
            - github.com/hookline/hookline/internal/convert
            - github.com/hookline/hookline/internal/fair
            - github.com/hookline/hookline/internal/input
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: use cases build on engine and eventstore only }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
            - { pkg: database/sql, desc: SQL belongs in eventstore }
            - { pkg: github.com/danielgtaylor, desc: use cases know no dialect }
        httpapi:
          list-mode: lax
          files: ["**/httpapi/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
            - github.com/hookline/hookline/client
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/eventstore/
            - github.com/hookline/hookline/httpapi
            - github.com/hookline/hookline/internal/convert
            - github.com/hookline/hookline/internal/fair
            - github.com/hookline/hookline/internal/fromsvix
            - github.com/hookline/hookline/internal/input
            - github.com/hookline/hookline/internal/portal
            - github.com/hookline/hookline/internal/service
            - github.com/hookline/hookline/internal/w3c
          deny:
            - { pkg: github.com/hookline/hookline, desc: handlers call the service and know only the rooms' types }
            - { pkg: github.com/jackc, desc: SQL belongs in eventstore }
            - { pkg: database/sql, desc: SQL belongs in eventstore }
        dashboard:
          list-mode: lax
          files: ["**/httpapi/internal/dashboard/**", "!$test"]
          allow:
            - github.com/hookline/hookline/api
            - github.com/hookline/hookline/client
            - github.com/hookline/hookline/engine
            - github.com/hookline/hookline/internal/convert
            - github.com/hookline/hookline/internal/portal
          deny:
            - { pkg: github.com/hookline/hookline, desc: the dashboard calls REST with the visitor's key }
        command:
          list-mode: lax
          files: ["**/cmd/hookline/**", "!$test"]
          deny:
            - { pkg: github.com/hookline/hookline/internal/testkit, desc: test support stays out of the binary }
            - { pkg: github.com/hookline/hookline/actors, desc: the root package does the wiring }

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
        path: ^(internal/testkit|test)/
      # These functions are the bodies of tests.
      - linters: [thelper]
        source: withTopic\(|brokertest\.Each\(
      # Its job is to run programs and to set the modes of folders.
      - linters: [gosec]
        path: ^adapters/localpg/
        text: G204|G302
