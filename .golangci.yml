version: "2"
linters:
  default: standard
  disable: [govet] # .ci/run has go vet do that
  enable: [depguard, errorlint, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      locale: ""
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: indent-error-flow
        - name: error-return
    errcheck:
      exclude-functions:
        - (*github.com/flint/flint.Session).Close
    errorlint:
      asserts: false
    # The layers of docs/architecture.md, which import only downwards.
    depguard:
      rules:
        no-cgo:
          deny:
            - {pkg: "C$", desc: Flint is pure Go}
        heavy-dependencies:
          files: ["$all", "!**/cluster/**", "!**/remote/**", "!**/sql/mysql/**"]
          deny:
            - {pkg: google.golang.org/grpc, desc: only the packages that need gRPC may link it}
            - {pkg: github.com/pingcap, desc: only the MySQL dialect may link TiDB}
        types:
          list-mode: lax
          files: ["**/types/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint, desc: that is a higher layer}
          allow:
            - github.com/flint/flint/types
        support:
          list-mode: lax
          files: ["**/internal/conf/**", "**/internal/metrics/**", "**/internal/memory/**", "**/internal/simd/**", "**/internal/decimal/**", "**/internal/calendar/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint, desc: that is a higher layer}
          allow:
            - github.com/flint/flint/types
            - github.com/flint/flint/internal/decimal
            - github.com/flint/flint/internal/calendar
            - github.com/flint/flint/internal/nearest
        vectors:
          list-mode: lax
          files: ["**/internal/vector/**", "**/internal/keys/**", "**/internal/sorting/**", "**/internal/encode/**", "**/internal/arrowio/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint, desc: that is a higher layer}
          allow:
            - github.com/flint/flint/types
            - github.com/flint/flint/internal/conf
            - github.com/flint/flint/internal/metrics
            - github.com/flint/flint/internal/memory
            - github.com/flint/flint/internal/decimal
            - github.com/flint/flint/internal/calendar
            - github.com/flint/flint/internal/simd
            - github.com/flint/flint/internal/vector
            - github.com/flint/flint/internal/keys
            - github.com/flint/flint/internal/sorting
            - github.com/flint/flint/internal/encode
            - github.com/flint/flint/internal/arrowio
            - github.com/flint/flint/internal/builtin/cast
        rdd-core:
          list-mode: lax
          files: ["**/rdd/core/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint, desc: that is a higher layer}
          allow:
            - github.com/flint/flint/types
            - github.com/flint/flint/internal/memory
            - github.com/flint/flint/internal/metrics
            - github.com/flint/flint/internal/conf
            - github.com/flint/flint/rdd/core
        functions-and-files:
          files: ["**/internal/builtin/**", "**/catalog/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint/logical, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/optimizer, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/physical, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/exec, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/adaptive, desc: that is a higher layer}
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
        logical:
          files: ["**/logical/**", "**/internal/eval/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint/sql, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/optimizer, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/physical, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/exec, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/adaptive, desc: that is a higher layer}
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
        optimizer:
          files: ["**/optimizer/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint/physical, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/exec, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/adaptive, desc: that is a higher layer}
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
        physical:
          files: ["**/physical/**", "**/internal/explain/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint/exec, desc: that is a higher layer}
            - {pkg: github.com/flint/flint/adaptive, desc: that is a higher layer}
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
        exec:
          files: ["**/exec/**", "!$test"]
          deny:
            - {pkg: github.com/flint/flint/adaptive, desc: that is a higher layer}
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
        adaptive:
          files: ["**/adaptive/**", "!$test"]
          deny:
            - {pkg: "github.com/flint/flint$", desc: that is a higher layer}
            - {pkg: github.com/flint/flint/internal/engine, desc: that is a higher layer}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
