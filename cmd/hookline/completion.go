package main

import (
	"embed"
	"os"
)

// completions have a shell ask the program itself, which kongplete answers. So they never lag behind the flags.
//
//go:embed completions
var completions embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return "Add this to your shell's start-up file:\n\n" +
		"  source <(hookline completion bash)\n" +
		"  source <(hookline completion zsh)    # after compinit\n" +
		"  hookline completion fish | source"
}

func (c completionCommand) Run() error {
	script, err := completions.ReadFile("completions/" + c.Shell)
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}
