version: "2"
run:
  build-tags: [servers] # the tests that .ci/stores and .ci/postgres run
linters:
  default: standard
  disable: [govet] # .ci/run has go vet do that
  enable: [depguard, errorlint, exhaustive, misspell, revive, unconvert, unparam]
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
    # A switch or a map over types.Kind or vector.Layout names every value, default or not, so that a new one is decided
    # on at each. One that is right for any new value says why, after //exhaustive:ignore.
    exhaustive:
      check: [switch, map]
      # There is no setting for "only these". This leaves out other modules, and all of ours but types and internal/vector.
      ignore-enum-types: '^([^g]|go|github\.com/[^s])|/flint(\.|/[^ti]|/internal/[^v])|\.(ErrorClass|Encoding)$'
    errorlint:
      asserts: false
    depguard:
      rules:
        no-cgo:
          deny:
            - {pkg: "C$", desc: Flint is pure Go}
        heavy-dependencies:
          files: ["$all", "!**/cluster/**", "!**/remote/**", "!**/server/**", "!**/sql/mysql/**"]
          deny:
            - {pkg: google.golang.org/grpc, desc: only the packages that need gRPC may link it}
            - {pkg: github.com/pingcap, desc: only the MySQL dialect may link TiDB}
        aws-sdk:
          files: ["$all", "!${config-path}/storage/s3/**"]
          deny: [{pkg: github.com/aws, desc: only the store for S3 may link its SDK}]
        azure-sdk:
          files: ["$all", "!${config-path}/storage/azure/**"]
          deny: [{pkg: github.com/Azure, desc: only the store for Azure may link its SDK}]
        google-sdk:
          files: ["$all", "!${config-path}/storage/gcs/**"]
          deny:
            - {pkg: golang.org/x/oauth2/google, desc: only the store for Google may link its credentials}
            - {pkg: cloud.google.com, desc: "it is heavy, and the store for Google speaks plain HTTP"}
        database-drivers:
          files: ["!$test", "!${config-path}/{cmd,e2e,examples,bench}/**"]
          deny: [{pkg: github.com/lib/pq, desc: a program chooses its drivers}]
        iceberg-library:
          files: ["!$test", "!${config-path}/catalog/iceberg/**"]
          deny: [{pkg: github.com/apache/iceberg-go, desc: only Iceberg's tables may link its library}]
        iceberg-option:
          files: ["!$test", "!${config-path}/{iceberg,catalog/iceberg}/**", "!${config-path}/{cmd,e2e,examples,bench}/**"]
          deny:
            - {pkg: github.com/flint/flint/catalog/iceberg, desc: a program chooses whether it has Iceberg}
            - {pkg: github.com/flint/flint/iceberg, desc: a program chooses whether it has Iceberg}
        network-stores:
          files: ["!$test", "!${config-path}/{cmd,e2e,examples,bench}/**"]
          deny:
            - {pkg: github.com/flint/flint/storage/s3, desc: a program chooses its stores}
            - {pkg: github.com/flint/flint/storage/azure, desc: a program chooses its stores}
            - {pkg: github.com/flint/flint/storage/gcs, desc: a program chooses its stores}
            - {pkg: github.com/flint/flint/storage/web, desc: a program chooses its stores}

        # The order of the folders, from the ground up. Each rule names a folder, and keeps it from those that come before
        # it, so a new folder gets a rule and a place in each later one. A test may use any folder to set itself up.
        internal:
          files: ["!$test", "${config-path}/types/**"]
          deny: [{pkg: github.com/flint/flint/internal}]
        storage:
          files: ["!$test", "${config-path}/{types,internal}/**"]
          deny: [{pkg: github.com/flint/flint/storage}]
        format:
          files: ["!$test", "${config-path}/{types,internal,storage}/**"]
          deny: [{pkg: github.com/flint/flint/format}]
        builtin:
          files: ["!$test", "${config-path}/{types,internal,storage,format}/**"]
          deny: [{pkg: github.com/flint/flint/builtin}]
        rdd:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin}/**"]
          deny: [{pkg: github.com/flint/flint/rdd}]
        catalog:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd}/**"]
          deny: [{pkg: github.com/flint/flint/catalog}]
        logical:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog}/**"]
          deny: [{pkg: github.com/flint/flint/logical}]
        sql:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical}/**"]
          deny: [{pkg: github.com/flint/flint/sql}]
        optimizer:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql}/**", "!**/sql/mysql/**"]
          deny: [{pkg: github.com/flint/flint/optimizer}]
        physical:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer}/**", "!**/sql/mysql/**"]
          deny: [{pkg: github.com/flint/flint/physical}]
        exec:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer,physical}/**", "!**/sql/mysql/**"]
          deny: [{pkg: github.com/flint/flint/exec}]
        adaptive:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer,physical,exec}/**", "!**/sql/mysql/**"]
          deny: [{pkg: github.com/flint/flint/adaptive}]
        engine:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer,physical,exec,adaptive}/**", "!**/sql/mysql/**"]
          deny: [{pkg: github.com/flint/flint/engine}]
        api:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer,physical,exec,adaptive,engine}/**", "!**/sql/mysql/**"]
          deny:
            - {pkg: github.com/flint/flint$}
            - {pkg: github.com/flint/flint/functions}
            - {pkg: github.com/flint/flint/sqldriver}
            - {pkg: github.com/flint/flint/flinttest}
        options:
          files: ["!$test", "${config-path}/{types,internal,storage,format,builtin,rdd,catalog,logical,sql,optimizer,physical,exec,adaptive,engine,functions,sqldriver,flinttest}/**", "${config-path}/*.go"]
          deny:
            - {pkg: github.com/flint/flint/sql/mysql}
            - {pkg: github.com/flint/flint/sqldb}
            - {pkg: github.com/flint/flint/cluster}
            - {pkg: github.com/flint/flint/remote}
            - {pkg: github.com/flint/flint/server}
        programs-and-suites:
          files: ["!$test", "!${config-path}/{cmd,e2e,examples,bench}/**"]
          deny:
            - {pkg: github.com/flint/flint/cmd}
            - {pkg: github.com/flint/flint/e2e}
            - {pkg: github.com/flint/flint/examples}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
