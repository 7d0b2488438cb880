package outbox

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"
)

// scriptVersion is written into each script. Raise it with any change that installed ones should get.
// The first release's scripts name none.
const scriptVersion = 4

//go:embed *.sql
var scriptFiles embed.FS

var scripts = template.Must(template.New("").Funcs(template.FuncMap{
	"identifier": identifier, "literal": literal, "join": strings.Join,
	"trusted": trustedSQL, "overwritten": func() string { return overwrittenSQL },
}).ParseFS(scriptFiles, "*.sql"))

// SchemaSQL returns the script that installs the outbox. Besides its owner,
// the publishers may call publish, and the drainers may be Hookline's role.
func SchemaSQL(publishers, drainers []string) (string, error) {
	publishers, err := parseRoles("--grant", publishers)
	if err != nil {
		return "", err
	}
	if drainers, err = parseRoles("--drainer", drainers); err != nil {
		return "", err
	}
	var script strings.Builder
	err = scripts.ExecuteTemplate(&script, "schema.sql", struct {
		Version                         int
		DataTypes, Publishers, Drainers []string
	}{
		// Of these types, Postgres picks text for an untyped literal.
		scriptVersion, []string{"text", "json", "jsonb"}, publishers, drainers,
	})
	return script.String(), err
}

func parseRoles(flag string, lists []string) (roles []string, err error) {
	for _, list := range lists {
		names, err := parseNames(list)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		for _, parts := range names {
			roles = append(roles, strings.Join(parts, "."))
		}
	}
	return roles, nil
}

func identifier(name string) string { return pgx.Identifier{name}.Sanitize() }

// literal quotes text so that it means the same whatever standard_conforming_strings says.
func literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
