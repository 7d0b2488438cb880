// Package pgbin picks the PostgreSQL that tests run on. It is apart from pgtest so that the tests of localpg can import it.
package pgbin

import "os"

// Variable names the bin folder of the PostgreSQL that tests get unless they ask for a version.
const Variable = "PGTEST_BIN"

// PutOnPath puts that folder first on PATH, where the private Postgres, pg_dump and psql are looked for. Call it from TestMain.
func PutOnPath() {
	if dir := os.Getenv(Variable); dir != "" {
		_ = os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
}
