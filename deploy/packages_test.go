package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// packages.sh builds and installs the packages, which takes too long for each change.
func TestWhatThePackagesAreMadeOfIsThere(t *testing.T) {
	t.Parallel()
	config := read(t, "../.goreleaser.yaml")
	paths := regexp.MustCompile(`(?:src|main|install|remove): ([^\s,]+)`).FindAllStringSubmatch(config, -1)
	require.Greater(t, len(paths), 10)
	for _, path := range paths {
		found, _ := filepath.Glob("../" + strings.Replace(path[1], "dist/", "deploy/", 1))
		assert.NotEmpty(t, found, path[1])
	}

	// The linker ignores a variable that is not there.
	stamp := regexp.MustCompile(`-X \S+/hookline/(\S+)\.(\w+)=`).FindStringSubmatch(config)
	require.NotNil(t, stamp)
	assert.Contains(t, read(t, "../"+stamp[1]+"/process.go"), "\nvar "+stamp[2]+" string\n")

	help := blackbox.Command{Args: []string{"serve", "--help"}}.Run(t).Output()
	for _, setting := range regexp.MustCompile(`HOOKLINE_\w+`).FindAllString(read(t, "deb/hookline.env"), -1) {
		assert.Contains(t, help, "$"+setting+")")
	}
}

func TestEachShellCompletesCommandsAndFlags(t *testing.T) {
	t.Parallel()
	// Each script prints the choices for the line in TYPED. Without a terminal, those for bash and zsh play the shell's part.
	for shell, script := range map[string]string{
		"bash": `source <(hookline completion bash); eval "set -- $(complete -p hookline)"; COMP_LINE=$TYPED "${@: -2:1}"`,
		"zsh": `compdef() { completer=$1 }; compadd() { print -l -- ${(P)2} }; source <(hookline completion zsh)
			words=(${=TYPED}); CURRENT=$#words PREFIX=$words[-1] $completer`,
		"fish": `hookline completion fish | source; complete --do-complete $TYPED`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(shell); err != nil {
				pgtest.SkipOutsideCI(t, shell+" is not installed")
			}
			path := filepath.Dir(blackbox.Binary(t)) + ":" + os.Getenv("PATH")
			for typed, want := range map[string]string{"hookline endpoints cre": "create\n", "hookline serve --log-format j": "json\n"} {
				run := blackbox.Command{Program: shell, Args: []string{"-c", script}, Env: blackbox.Env{"PATH": path, "TYPED": typed}}.Run(t)
				assert.Equal(t, want, run.Output(), typed)
			}
		})
	}
}
