version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [summarize] # the command's name
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (example.com/kinema/features/synth.Clip).Frames]
    # Imports point down: launch, pipelines, transforms, model, features, learn, internal.
    # internal/bench stands beside launch, and internal/report beside transforms.
    depguard:
      rules:
        below-launch:
          files: ["!**/launch/**", "!**/internal/bench/**"]
          deny:
            - { pkg: example.com/kinema/launch, desc: imports point down }
            - { pkg: example.com/kinema/internal/bench, desc: imports point down }
        below-pipelines:
          files: ["**/transforms/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
        model:
          files: ["**/model/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
            - { pkg: example.com/kinema/transforms, desc: imports point down }
            - { pkg: github.com/apache/beam, desc: a service imports model without linking Beam }
        features:
          files: ["**/features/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
            - { pkg: example.com/kinema/transforms, desc: imports point down }
            - { pkg: example.com/kinema/model, desc: imports point down }
            - { pkg: github.com/apache/beam, desc: features know nothing of Beam }
        learn:
          files: ["**/learn/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
            - { pkg: example.com/kinema/transforms, desc: imports point down }
            - { pkg: example.com/kinema/model, desc: imports point down }
            - { pkg: example.com/kinema/features, desc: learn knows nothing of video }
            - { pkg: example.com/kinema/internal/store, desc: learn does no I/O }
            - { pkg: example.com/kinema/internal/files, desc: learn does no I/O }
            - { pkg: os, desc: learn does no I/O }
            - { pkg: github.com/apache/beam, desc: learn knows nothing of Beam }
        internal:
          files: ["**/internal/**", "!**/internal/bench/**", "!**/internal/report/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
            - { pkg: example.com/kinema/transforms, desc: imports point down }
            - { pkg: example.com/kinema/model, desc: imports point down }
            - { pkg: example.com/kinema/features, desc: imports point down }
            - { pkg: example.com/kinema/learn, desc: imports point down }
            - { pkg: github.com/apache/beam, desc: internal knows nothing of Beam }
        report:
          files: ["**/internal/report/**"]
          deny:
            - { pkg: example.com/kinema/pipelines, desc: imports point down }
            - { pkg: example.com/kinema/transforms, desc: imports point down }
            - { pkg: github.com/apache/beam, desc: the report knows nothing of Beam }
        launch:
          files: ["**/launch/**"]
          list-mode: lax
          allow: [github.com/apache/beam/sdks/v2/go/pkg/beam/runners]
          deny:
            - { pkg: github.com/apache/beam, desc: launch may only choose runners }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
