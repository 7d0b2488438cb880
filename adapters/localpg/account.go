package localpg

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// account is who PostgreSQL runs as. The zero value is this process's own user.
type account struct{ credential *syscall.Credential }

// chooseAccount picks, for root, the owner of the data or else a system account.
func chooseAccount(dataDir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	info, err := os.Stat(dataDir)
	if errors.Is(err, fs.ErrNotExist) {
		return systemAccount()
	}
	if err != nil {
		return account{}, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return account{&syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
	}
	// Root owns the data, as it does after copying a backup into place.
	chosen, err := systemAccount()
	if err != nil {
		return account{}, err
	}
	return chosen, chosen.ownTree(dataDir)
}

func systemAccount() (account, error) {
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return account{}, errors.New(`PostgreSQL cannot run as root, and there is no user "postgres" or "nobody": ` +
		"create one, run Hookline as an ordinary user, or set HOOKLINE_DATABASE_URL")
}

func (a account) switched() bool { return a.credential != nil }

func (a account) own(path string) error {
	if !a.switched() {
		return nil
	}
	return os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid))
}

// ownTree hands over the top folder last, so that an interrupted run is done again.
func (a account) ownTree(dir string) error {
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		return a.own(path)
	})
	if err != nil {
		return err
	}
	return a.own(dir)
}

func (a account) mkdir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	return a.own(path)
}

// command runs in a session of its own, so that Ctrl-C reaches Hookline alone,
// which still needs the database to drain. It sees neither Hookline's keys
// nor the PG* variables meant for some other server.
func (a account) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = "/"
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "PATH=") && !strings.HasPrefix(variable, "LD_LIBRARY_PATH=")
	})
	command.Env = append(command.Env, "LC_ALL=C", "TZ=UTC")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	return command
}
