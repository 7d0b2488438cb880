package outbox

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/internal/shell"
)

var (
	versionLine = regexp.MustCompile(`hookline_version\s+CONSTANT\s+int\s+:=\s+(\d+)`)
	flagsLine   = regexp.MustCompile(`hookline_flags\s+CONSTANT\s+text\s+:=\s+(` + literalPattern + `)`)
)

// installedWatch is a trigger function in the application's database, with a table that it was applied to.
type installedWatch struct {
	function string
	version  int
	flags    string
	// released is what a function of the first release does, as far as its text can be read.
	released Watch
	// shared says that it serves several tables, or may have. It does what was asked for the last of them.
	shared, last bool
	// trigger is empty once no table uses the function.
	trigger, schema, table string
	// childUnwatched says that a table has begun to inherit since.
	childUnwatched bool
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// readWatches needs no grant.
func readWatches(ctx context.Context, db querier) ([]installedWatch, error) {
	rows, _ := db.Query(ctx, `
		SELECT proname, prosrc,
		       (count(*) OVER own > 1 OR obj_description(f.oid, 'pg_proc') = 'shared' OR `+overwrittenSQL+`) IS TRUE,
		       t.oid IS NOT DISTINCT FROM max(t.oid) OVER own,
		       coalesce(tgname, ''), coalesce(tgtype, 0), coalesce(nspname, ''), coalesce(relname, ''),
		       EXISTS (SELECT FROM pg_trigger AS parent JOIN pg_inherits ON inhparent = parent.tgrelid JOIN pg_class AS child ON child.oid = inhrelid
		               WHERE parent.tgfoid = f.oid AND child.relpersistence <> 't'
		                 AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = parent.tgname))
		FROM pg_proc AS f
		LEFT JOIN pg_trigger AS t ON tgfoid = f.oid AND NOT EXISTS (
			SELECT FROM pg_inherits JOIN pg_trigger AS parent ON parent.tgrelid = inhparent WHERE inhrelid = t.tgrelid AND parent.tgfoid = f.oid)
		LEFT JOIN pg_class AS c ON c.oid = tgrelid LEFT JOIN pg_namespace AS n ON n.oid = relnamespace
		WHERE pronamespace = 'hookline_outbox'::regnamespace AND prorettype = 'trigger'::regtype AND starts_with(proname, 'watch_')
		WINDOW own AS (PARTITION BY f.oid) ORDER BY nspname, relname, tgname`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w installedWatch, err error) {
		var (
			source string
			events int
		)
		err = row.Scan(&w.function, &source, &w.shared, &w.last, &w.trigger, &events, &w.schema, &w.table, &w.childUnwatched)
		if w.version = versionOf(source); w.version == 1 {
			w.released = readReleased(source, w.trigger, events)
			w.flags = w.released.flags()
		} else {
			w.shared, w.flags = false, unquote(find(flagsLine, source)) // such a function is never replaced for another table
		}
		return w, err
	})
}

func versionOf(source string) int {
	version, _ := strconv.Atoi(find(versionLine, source))
	return max(version, 1)
}

// find returns the pattern's first group, or "".
func find(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Outdated is an installed script that should be applied anew.
type Outdated struct {
	Name, Reason string
	// Command prints its replacement.
	Command string
	// Parks says that some of its rows are parked until then.
	Parks bool
}

// Outdated lists the scripts to renew, in the order in which to do it.
func (o *Outbox) Outdated(ctx context.Context) (scripts []Outdated, err error) {
	const older = "it is older than this hookline"
	var publish string
	if err := o.pool.QueryRow(ctx, `SELECT prosrc FROM pg_proc
		WHERE pronamespace = 'hookline_outbox'::regnamespace AND proname = 'publish' LIMIT 1`).Scan(&publish); err != nil {
		return nil, explain(err)
	}
	if versionOf(publish) < scriptVersion {
		scripts = append(scripts, Outdated{Name: "schema hookline_outbox", Reason: older, Command: "hookline outbox sql"})
	}
	watches, err := readWatches(ctx, o.pool)
	for _, w := range watches {
		table := typedName(w.schema, w.table)
		script := Outdated{Name: fmt.Sprintf("trigger %s on %s", w.trigger, table), Reason: older}
		switch {
		case w.trigger == "":
			continue
		case w.shared:
			script.Reason, script.Parks = older+", and may have been overwritten for a second table of the same name, so all its rows are parked", true
			if !w.last || w.table != w.released.Table {
				w.flags = new(Watch{Name: w.released.Name, Operations: w.released.Operations}).flags()
			}
		case w.version == 1 && w.released.TenantColumn != "" && !w.released.NoOldRecord && slices.Contains(w.released.Operations, "update"):
			script.Reason, script.Parks = older+", so updates that may have moved a row to another tenant are parked", true
		case w.version < scriptVersion:
		case w.childUnwatched:
			script.Reason = "a table that inherits from it is not watched"
		default:
			continue
		}
		script.Command = "hookline outbox watch " + shell.Word(table) + " " + w.flags
		scripts = append(scripts, script)
	}
	return scripts, explain(err)
}

// flags are the command line's words for the watch. What it lacks is a placeholder that a shell will not run.
func (w *Watch) flags() string {
	var words []string
	add := func(flag, value, unless string) {
		switch {
		case value == unless:
		case strings.HasPrefix(value, "-"):
			words = append(words, flag+"="+shell.Word(value))
		default:
			words = append(words, flag, shell.Word(value))
		}
	}
	add("--name", w.Name, "watch")
	if w.Tenant+w.TenantColumn == "" || w.Columns == "" {
		return strings.Join(append(words, "<the flags that it was first watched with>"), " ")
	}
	add("--tenant", w.Tenant, "")
	add("--tenant-column", w.TenantColumn, "")
	add("--type", w.Type, "")
	add("--columns", w.Columns, "")
	add("--on", strings.Join(w.Operations, ","), "insert,update,delete")
	add("--when", w.When, "")
	if w.Changed {
		words = append(words, "--changed")
	}
	if w.NoOldRecord {
		words = append(words, "--no-old-record")
	}
	return strings.Join(words, " ")
}
