# Builds the archives and the Debian packages into dist/packages, and publishes nothing. deploy/packages.sh runs it.
version: 2
project_name: hookline
dist: dist/packages

before:
  hooks:
    - mkdir -p dist
    # The unit is written for a binary that was installed by hand.
    - sh -c "sed s,/usr/local/bin/,/usr/bin/, deploy/hookline.service >dist/hookline.service"

# The script names the version, since GoReleaser knows neither tag nor commit in a repository without a remote.
snapshot:
  version_template: '{{ envOrDefault "PACKAGE_VERSION" (print .Version "-SNAPSHOT-" .ShortCommit) }}'

builds:
  - main: ./cmd/hookline
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/hookline/hookline/internal/setup.version=v{{ .Version }}"]

archives:
  - wrap_in_directory: true
    files:
      - src: README.md
      - src: CHANGELOG.md
      - src: docs
      - src: deploy/hookline.service
      - { src: cmd/hookline/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .PackageName }}_{{ .Version }}_{{ .Arch }}"
    maintainer: The Hookline project
    description: |-
      Webhook delivery engine
      Delivers webhooks signed, retried and in order, from an event log in PostgreSQL.
    section: net
    priority: optional
    dependencies: [ca-certificates, passwd]
    suggests: [postgresql]
    umask: 0o022
    contents:
      - { src: dist/hookline.service, dst: /usr/lib/systemd/system/hookline.service }
      - { src: deploy/deb/hookline.env, dst: /usr/share/hookline/hookline.env }
      - { src: cmd/hookline/completions/bash, dst: /usr/share/bash-completion/completions/hookline }
      - { src: cmd/hookline/completions/zsh, dst: /usr/share/zsh/vendor-completions/_hookline }
      - { src: cmd/hookline/completions/fish, dst: /usr/share/fish/vendor_completions.d/hookline.fish }
      - { src: README.md, dst: /usr/share/doc/hookline/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/hookline/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/hookline/docs, type: tree }
    scripts:
      postinstall: deploy/deb/postinst
      preremove: deploy/deb/prerm
      postremove: deploy/deb/postrm

changelog:
  disable: true
release:
  disable: true
