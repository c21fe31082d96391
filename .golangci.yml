version: "2"
run:
  build-tags: [python, realmodel, shared]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        below-ui:
          files: ["!${base-path}/ui/**", "!${base-path}/main.go", "!$test"]
          deny:
            - {pkg: github.com/charmbracelet/bubble, desc: only ui knows the terminal}
            - {pkg: github.com/charmbracelet/lipgloss, desc: only ui knows the terminal}
        langchaingo:
          files: ["!**/providers/langchaingo/**", "!$test"]
          deny:
            - {pkg: github.com/tmc/langchaingo, desc: it stays in one package}
    gocognit:
      min-complexity: 25
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/schemaplay/schemaplay]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
