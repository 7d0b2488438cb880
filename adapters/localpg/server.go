package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// pollInterval paces the waits for a lock and for the server to accept connections.
	pollInterval = 20 * time.Millisecond
	// shutdownLimit is how long a shutdown may spend on its checkpoint. After
	// that it is cut short, and the next start replays the write-ahead log.
	shutdownLimit = 20 * time.Second
)

// ErrInUse means that another process runs the server in that folder.
// [RunningURL] tells how to connect to it.
var ErrInUse = errors.New("another Hookline process is using the private Postgres")

// Options say where and how to run the server.
type Options struct {
	// Dir is a folder for this package alone. It is created if missing.
	Dir string
	// Log hears of steps that may take a while. It may be nil.
	Log *slog.Logger
	// Settings are PostgreSQL parameters that replace this package's choices.
	Settings map[string]string
	// Binaries is the folder of postgres and initdb. If it is empty, they are looked for.
	Binaries string

	// downloads replaces the download site in tests.
	downloads embeddedpostgres.BinaryProvider
}

// Server is a running private PostgreSQL.
type Server struct {
	folder     *folder
	binaries   binaries
	socketDir  string
	postmaster *process

	stopOnce sync.Once
	stopErr  error
}

// Start creates the cluster if there is none, starts the server and returns
// once it accepts connections. The context bounds the start only: the server
// runs until Stop, and does not receive the terminal's signals.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	folder, err := claimFolder(ctx, options.Dir, options.Log)
	if err != nil {
		return nil, err
	}
	server := &Server{folder: folder}
	if err := server.start(ctx, options); err != nil {
		_ = server.Stop() // The failure to start is the one to report.
		return nil, fmt.Errorf("start the private Postgres in %s: %w", folder.path, err)
	}
	return server, nil
}

func (s *Server) start(ctx context.Context, options Options) error {
	dataMajor, err := s.folder.dataMajor()
	if err != nil {
		return err
	}
	if s.binaries, err = findBinaries(ctx, dataMajor, s.folder.account, options); err != nil {
		return err
	}
	if dataMajor == noCluster {
		options.Log.InfoContext(ctx, "creating the private Postgres", "dir", s.folder.path, "binaries", s.binaries.dir)
		if err := createCluster(ctx, s.folder, s.binaries, options.Settings["fsync"] != "off"); err != nil {
			return err
		}
	}
	if s.socketDir, err = s.folder.makeSocketDir(); err != nil {
		return err
	}
	arguments := serverArguments(s.folder.childPath(dataName), s.folder.childSocketDir(s.socketDir), options.Settings)
	if s.postmaster, err = s.folder.run(s.binaries.program("postgres"), arguments...); err != nil {
		return err
	}
	if err := s.folder.recordPostmaster(s.postmaster.pid()); err != nil {
		return err
	}
	return s.awaitReady(ctx)
}

// awaitReady has no limit of its own, since crash recovery takes as long as it takes.
func (s *Server) awaitReady(ctx context.Context) error {
	for {
		conn, err := pgconn.Connect(ctx, s.URL())
		if err == nil {
			return conn.Close(ctx)
		}
		if !stillStarting(err) && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.postmaster.exited:
			return s.folder.explain("postgres", s.postmaster.err)
		case <-time.After(pollInterval):
		}
	}
}

func stillStarting(err error) bool {
	const cannotConnectNow = "57P03"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code == cannotConnectNow
	}
	_, badConfig := errors.AsType[*pgconn.ParseConfigError](err)
	return !badConfig
}

// URL is the connection string of the server's database. It holds no secret.
func (s *Server) URL() string { return socketURL(s.socketDir) }

// Exited is closed when the server has ended, for whatever reason. If that
// was not asked for, Stop returns the cause.
func (s *Server) Exited() <-chan struct{} { return s.postmaster.exited }

// Stop ends all sessions, shuts the server down cleanly and releases the
// folder. Further calls return the same result.
func (s *Server) Stop() error { return s.stop(fastShutdown) }

// Abort is Stop without the checkpoint: the next start recovers as from a crash.
func (s *Server) Abort() error { return s.stop(immediateShutdown) }

func (s *Server) stop(signal syscall.Signal) error {
	s.stopOnce.Do(func() {
		if s.postmaster != nil {
			if err := s.postmaster.stop(signal); err != nil {
				s.stopErr = s.folder.explain("postgres", err)
			}
		}
		s.stopErr = errors.Join(s.stopErr, s.folder.removeSocketDir(), s.binaries.release(), s.folder.release())
	})
	return s.stopErr
}

// RunningURL returns the connection string of the server that another process
// runs in dir, for commands that work beside it.
func RunningURL(dir string) (string, error) {
	socketDir, err := findSocketDir(dir)
	if err == nil {
		_, err = os.Stat(socketFile(socketDir))
	}
	if err != nil {
		return "", fmt.Errorf("no private Postgres is running in %s: %w", dir, err)
	}
	return socketURL(socketDir), nil
}
