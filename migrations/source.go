package migrations

import (
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql contract/*.sql functions/*.sql
var files embed.FS

// Version numbers a schema, and so the programs that were written for it.
type Version int64

// script is one SQL file.
type script struct {
	name, text string
	// version is zero for a function.
	version Version
}

// schema is the SQL of one version.
type schema struct {
	files                            fs.FS
	migrations, contracts, functions []script
	version                          Version
	checksum                         string
}

var current = sync.OnceValue(func() *schema { return readSchema(files) })

func readSchema(files fs.FS) *schema {
	s := &schema{
		files: files, migrations: readScripts(files, "*.sql"),
		contracts: readScripts(files, "contract/*.sql"), functions: readScripts(files, "functions/*.sql"),
	}
	s.version = s.migrations[len(s.migrations)-1].version
	sum := sha256.New()
	for _, function := range s.functions {
		sum.Write([]byte(function.text))
	}
	s.checksum = hex.EncodeToString(sum.Sum(nil))
	return s
}

// readScripts cannot fail: the files are part of the program.
func readScripts(files fs.FS, pattern string) []script {
	names, _ := fs.Glob(files, pattern)
	scripts := make([]script, len(names))
	for i, name := range names {
		text, _ := fs.ReadFile(files, name)
		number, _ := goose.NumericComponent(name)
		scripts[i] = script{strings.TrimSuffix(path.Base(name), ".sql"), string(text), Version(number)}
	}
	return scripts
}

// Current returns the version of this program's schema.
func Current() Version { return current().version }

// NewNodeID returns an id for a process of the version. A node names its
// sessions by its id, which is all that a pooler passes on and all that the
// fence can see. So the id is a UUID of version 8 that ends in the schema's
// version. Nodes of schema 9 have a UUID of version 7.
func NewNodeID(version Version) uuid.UUID {
	id := uuid.Must(uuid.NewV7())
	id[6] = 0x80 | id[6]&0x0f
	binary.BigEndian.PutUint16(id[14:], uint16(version))
	return id
}
