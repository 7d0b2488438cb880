package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// releaseCommitFile names the last release, from the repository's root.
const releaseCommitFile = "test/e2e/testdata/release/commit"

// Build compiles a package of the module in moduleDir.
func Build(ctx context.Context, moduleDir, pkg, output string) error {
	return runIn(ctx, moduleDir, "go", "build", "-buildvcs=false", "-o", output, pkg)
}

// BuildRelease compiles the last release from the repository's history. Its source goes beside the output.
func BuildRelease(ctx context.Context, repository, output string) error {
	text, err := os.ReadFile(filepath.Join(repository, releaseCommitFile))
	if err != nil {
		return err
	}
	commit, source := strings.TrimSpace(string(text)), output+"-source"
	if err := os.Mkdir(source, 0o750); err != nil {
		return err
	}
	if err := runIn(ctx, repository, "git", "archive", "-o", source+".tar", commit); err != nil {
		return fmt.Errorf("the release, commit %s, is not in this clone: run `git fetch --unshallow`, "+
			"or give its binary with --release-binary: %w", commit, err)
	}
	if err := runIn(ctx, source, "tar", "-xf", source+".tar"); err != nil {
		return err
	}
	return Build(ctx, source, "./cmd/hookline", output)
}

func runIn(ctx context.Context, dir, program string, arguments ...string) error {
	command := exec.CommandContext(ctx, program, arguments...) //nolint:gosec // The harness names them.
	command.Dir = dir
	if text, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, strings.Join(arguments, " "), err, text)
	}
	return nil
}
