package outbox

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

func FuzzNamesReadBackOnceQuoted(f *testing.F) {
	for _, seed := range []string{`id, Full Name, "a.b".c`, `"a""b"`, `a..b`, `"open`, ` a . b `, `a"b`, `$hook"line$`, `"$hookline$".'\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		names, err := parseNames(list)
		if err != nil {
			return
		}
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = pgx.Identifier(name).Sanitize()
		}
		again, err := parseNames(strings.Join(quoted, ","))
		require.NoError(t, err)
		require.Equal(t, names, again)
	})
}

func FuzzNamesCannotEndTheScriptsDollarQuotes(f *testing.F) {
	f.Add("public.posts", "id, metadata.flag, metadata")
	f.Add(`"$hookline$"`, `$hooklinex$.a, "'\"`)
	f.Fuzz(func(t *testing.T, table, columns string) {
		watch := Watch{Table: table, Name: "n", Tenant: "acme", Columns: columns, Operations: []string{"insert"}}
		script, err := watch.SQL()
		if err != nil {
			return
		}
		tag := "$hookline"
		for strings.Contains(table+" "+columns, tag) {
			tag += "x"
		}
		watch.Table, watch.Columns = "t", "c"
		plain, err := watch.SQL()
		require.NoError(t, err)
		require.Equal(t, strings.Count(plain, "$hookline"), strings.Count(script, tag))
	})
}
