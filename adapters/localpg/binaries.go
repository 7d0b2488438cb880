package localpg

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	// oldestMajor is the oldest PostgreSQL that a new cluster is made with.
	oldestMajor = 14
	// downloadedMajor is fetched for a new cluster when nothing suitable is installed.
	downloadedMajor = 18
	// rootCacheDir takes root's downloads, which the server's account could not reach in root's home.
	rootCacheDir = "/var/cache/hookline-postgres"
)

var (
	downloadable = map[int]embeddedpostgres.PostgresVersion{
		15: embeddedpostgres.V15, 16: embeddedpostgres.V16, 17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
	}
	// packagedServers are where package managers put a server that is not on PATH.
	packagedServers = []string{
		"/usr/lib/postgresql/*/bin/postgres",
		"/usr/pgsql-*/bin/postgres",
		"/usr/libexec/postgresql*/postgres",
		"/usr/local/pgsql/bin/postgres",
		"/opt/homebrew/opt/postgresql*/bin/postgres",
		"/usr/local/opt/postgresql*/bin/postgres",
		"/Applications/Postgres.app/Contents/Versions/*/bin/postgres",
	}
	majorPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// binaries is a folder that holds postgres and initdb.
type binaries struct {
	dir      string
	download *embeddedpostgres.Installation // nil if they were installed
}

func (b binaries) program(name string) string { return filepath.Join(b.dir, name) }

func (b binaries) release() error {
	if b.download == nil || b.download.Release == nil {
		return nil
	}
	return b.download.Release()
}

// findBinaries returns the major version that wrote the data, or for a new
// cluster the one on PATH, or else the newest installed. It downloads only what is not installed.
func findBinaries(ctx context.Context, dataMajor int, runAs account, options Options) (binaries, error) {
	if options.Binaries != "" {
		named := binaries{dir: options.Binaries}
		_, err := serverMajor(ctx, named.program("postgres"), runAs)
		return named, err
	}
	installed, onPath := installedServers(ctx, runAs)
	if err := ctx.Err(); err != nil {
		return binaries{}, err
	}
	majors := slices.Sorted(maps.Keys(installed))
	wanted := dataMajor
	switch {
	case dataMajor != noCluster:
	case onPath >= oldestMajor:
		wanted = onPath
	case len(majors) > 0 && slices.Max(majors) >= oldestMajor:
		wanted = slices.Max(majors)
	default:
		wanted = downloadedMajor
	}
	if dir, ok := installed[wanted]; ok {
		return binaries{dir: dir}, nil
	}
	downloaded, err := download(ctx, wanted, runAs, options)
	switch {
	case err == nil:
		return downloaded, nil
	case dataMajor == noCluster:
		return binaries{}, fmt.Errorf("PostgreSQL %d or newer is not installed, and %w: install it "+
			"(apt install postgresql, brew install postgresql@%d), or set HOOKLINE_DATABASE_URL", oldestMajor, err, downloadedMajor)
	default:
		return binaries{}, fmt.Errorf("the data was written by PostgreSQL %d, which is not installed (found: %v), and %w: "+
			"install PostgreSQL %[1]d, or convert the data with pg_upgrade; it has not been changed", dataMajor, majors, err)
	}
}

// installedServers maps major versions to folders, of the servers that the account can run.
// onPath is the version of the first on PATH, or zero.
func installedServers(ctx context.Context, runAs account) (installed map[int]string, onPath int) {
	var candidates []string
	first, err := exec.LookPath("postgres")
	if err == nil {
		candidates = append(candidates, first)
	}
	for _, pattern := range packagedServers {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		candidates = append(candidates, matches...)
	}
	installed = map[int]string{}
	for _, candidate := range candidates {
		// initdb lies beside the real file, not always beside a link to it.
		server, err := filepath.EvalSymlinks(candidate)
		if err != nil {
			continue
		}
		if major, err := serverMajor(ctx, server, runAs); err == nil && installed[major] == "" {
			installed[major] = filepath.Dir(server)
			if candidate == first {
				onPath = major
			}
		}
	}
	return installed, onPath
}

func serverMajor(ctx context.Context, server string, runAs account) (int, error) {
	output, err := runAs.command(ctx, server, "--version").CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s does not run (%w: %s)", server, err, output)
	}
	match := majorPattern.FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("%s does not tell its version", server)
	}
	return strconv.Atoi(string(match[1]))
}

// download fetches a build whose checksum embedded-postgres pins, or finds it in the cache.
func download(ctx context.Context, major int, runAs account, options Options) (binaries, error) {
	version, ok := downloadable[major]
	if !ok {
		return binaries{}, fmt.Errorf("version %d cannot be downloaded", major)
	}
	provider := options.downloads
	if provider == nil {
		site := embeddedpostgres.DownloadProvider{}
		if runAs.switched() {
			site.CacheDir = rootCacheDir
		}
		provider = site
	}
	options.Log.InfoContext(ctx, "PostgreSQL is not installed; downloading it unless cached", "version", version)
	installation, err := provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return binaries{}, fmt.Errorf("the download failed (%w)", err)
	}
	downloaded := binaries{dir: filepath.Join(installation.Dir, "bin"), download: installation}
	if runAs.switched() {
		err = openCacheToOthers(installation.Dir)
	}
	if err == nil {
		_, err = serverMajor(ctx, downloaded.program("postgres"), runAs)
	}
	if err != nil {
		_ = downloaded.release() // The other failure is the one to report.
		return binaries{}, fmt.Errorf("the download is unusable (%w)", err)
	}
	return downloaded, nil
}

// openCacheToOthers widens the two 0700 folders that embedded-postgres puts above an installation.
func openCacheToOthers(installationDir string) error {
	entry := filepath.Dir(installationDir)
	if err := os.Chmod(entry, 0o755); err != nil {
		return err
	}
	return os.Chmod(filepath.Dir(entry), 0o755)
}
