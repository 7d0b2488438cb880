package setup

import (
	"runtime/debug"
	"strings"
	"syscall"
)

const modulePath = "github.com/hookline/hookline"

// version is set by the linker for images and packages.
var version string

// Version is Hookline's own, also inside another program.
func Version() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && strings.HasPrefix(module.Version, "v") {
				return module.Version
			}
		}
	}
	return "devel"
}

// SocketBudget shares out the open-file limit, and leaves an eighth for the database and files.
type SocketBudget struct{ InFlight, Idle, Clients int }

// Sockets returns this process's budget.
func Sockets() SocketBudget {
	const mostFiles = 32768 // more sockets than this cost more memory than one node should spend
	files := mostFiles
	if limit := (syscall.Rlimit{}); syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		files = int(min(limit.Cur, mostFiles))
	}
	return SocketBudget{InFlight: files / 2, Idle: files / 8, Clients: files / 4}
}
