version: "2"
linters:
  default: standard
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
    errorlint:
      asserts: false
    depguard:
      rules:
        no-cgo:
          deny:
            - pkg: "C$"
              desc: Flint is pure Go
formatters:
  enable: [gofmt]
