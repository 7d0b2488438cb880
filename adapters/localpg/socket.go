package localpg

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	// socketPort only names the socket file.
	socketPort = "5432"
	// maxSocketPath is the limit of macOS; Linux allows four bytes more.
	maxSocketPath = 103
	// shortTempDir is not $TMPDIR, which may itself be long or private.
	shortTempDir = "/tmp"
)

func socketFile(dir string) string { return filepath.Join(dir, ".s.PGSQL."+socketPort) }

// socketURL spells out what PGPORT and PGSSLMODE would otherwise decide.
func socketURL(dir string) string {
	// libpq does not read a plus sign as a space.
	host := strings.ReplaceAll(url.QueryEscape(dir), "+", "%20")
	return "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + socketPort + "&sslmode=disable"
}

// makeSocketDir returns a new folder that only the server's account and root can enter.
func (f *folder) makeSocketDir() (string, error) {
	if err := f.removeSocketDir(); err != nil {
		return "", err
	}
	inside := f.join(socketName)
	// Server and clients both read the path as an item of a list.
	if len(socketFile(inside)) <= maxSocketPath && !strings.ContainsAny(inside, `,"`) {
		return inside, f.account.mkdir(inside)
	}
	outside, err := os.MkdirTemp(shortTempDir, "hookline-socket-")
	if err != nil {
		return "", err
	}
	return outside, errors.Join(os.Symlink(outside, inside), f.account.own(outside))
}

func (f *folder) childSocketDir(dir string) string {
	if dir == f.join(socketName) {
		return f.childPath(socketName)
	}
	return dir
}

func (f *folder) removeSocketDir() error {
	inside := f.join(socketName)
	if outside, err := os.Readlink(inside); err == nil {
		// By name, and at best effort: after a reboot the folder may be gone, or someone else's.
		for _, path := range []string{socketFile(outside), socketFile(outside) + ".lock", outside} {
			_ = os.Remove(path)
		}
	}
	return os.RemoveAll(inside)
}

func findSocketDir(dir string) (string, error) {
	inside, err := filepath.Abs(filepath.Join(dir, socketName))
	if err != nil {
		return "", err
	}
	info, err := os.Lstat(inside)
	if err != nil {
		return "", err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return os.Readlink(inside)
	}
	return inside, nil
}
