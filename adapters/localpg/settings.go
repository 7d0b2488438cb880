package localpg

import (
	"maps"
	"runtime"
	"slices"
)

// serverArguments puts every setting on the command line, so that a newer
// Hookline's choices also apply to a cluster that an older one created.
func serverArguments(dataDir, socketDir string, overrides map[string]string) []string {
	settings := map[string]string{
		"listen_addresses":        "",
		"port":                    socketPort,
		"unix_socket_directories": `"` + socketDir + `"`,

		// A commit is a promise to the producer.
		"fsync":              "on",
		"synchronous_commit": "on",

		// Steady appends: keep the hot ends of the indexes in memory and checkpoints apart.
		"shared_buffers": "256MB",
		"wal_buffers":    "16MB",
		"min_wal_size":   "256MB",
		"max_wal_size":   "2GB",

		// Every delivery leaves dead rows, which vacuum has to keep up with.
		"autovacuum_naptime":           "15s",
		"autovacuum_vacuum_cost_limit": "1000",

		// Queries are short and go by index.
		"jit":              "off",
		"random_page_cost": "1.1",

		// Statements and error details may quote payloads.
		"log_min_error_statement": "panic",
		"log_error_verbosity":     "terse",
		"log_checkpoints":         "off",
	}
	if runtime.GOOS == "darwin" {
		// The default there leaves commits in the drive's cache.
		settings["wal_sync_method"] = "fsync_writethrough"
	}
	maps.Copy(settings, overrides)

	arguments := []string{"-D", dataDir}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		arguments = append(arguments, "-c", name+"="+settings[name])
	}
	return arguments
}
