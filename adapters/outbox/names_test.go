package outbox

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/property"
)

func FuzzNames(f *testing.F) {
	property.Fuzz(f, namesReadBackOnceQuoted, namesCannotEndTheScriptsDollarQuotes)
}

func namesReadBackOnceQuoted(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{`id, Full Name, "a.b".c`, `"a""b"`, `a..b`, `"open`, ` a . b `, `a"b`, `$hook"line$`, `"$hookline$".'\`} {
		f.Add(seed)
	}
	return func(t *testing.T, list string) {
		t.Helper()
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
		for _, name := range names {
			typed, err := parseName(typedName(name...), len(name))
			require.NoError(t, err)
			require.Equal(t, name, typed)
		}
	}
}

func namesCannotEndTheScriptsDollarQuotes(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(property.Join("public.posts", "id, metadata.flag, metadata"))
	f.Add(property.Join(`"$hookline$"`, `$hooklinex$.a, "'\"`))
	return func(t *testing.T, input string) {
		t.Helper()
		table, columns := property.Cut(input)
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
	}
}
