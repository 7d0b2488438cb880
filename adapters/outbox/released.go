package outbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hookline/hookline/engine"
)

// trustedVersion is the UUID version of a row that cannot have mixed up tenants. The first release's rows have 4.
// A column would say it more plainly, but adding one locks out the application's writes.
const trustedVersion = 8

// trustedSQL gives a UUID that version, and keeps the half from which the message's id is made.
func trustedSQL(id string) string {
	return fmt.Sprintf("overlay(%s::text PLACING '%d' FROM 15)::uuid", id, trustedVersion)
}

// overwrittenSQL says that trigger t's table was renamed, and that its function f was not written together with t.
// The first release named a function after its table, so a later table of that name may have replaced it, and be gone.
const overwrittenSQL = `(f.xmin <> t.xmin AND right(f.proname, 12) <> left(encode(sha256(convert_to(
            (pg_identify_object('pg_class'::regclass, t.tgrelid, 0)).identity || t.tgname, 'UTF8')), 'hex'), 12))`

// doubtful begins the reason of a row that may show one tenant what is another's.
const doubtful = "an outdated trigger wrote it"

const (
	literalPattern    = `E?'(?:[^']|'')*'`
	identifierPattern = `"(?:[^"]|"")+"`
)

// These read the first release's trigger function. A migration tool may have changed its white space.
var (
	releasedTable     = regexp.MustCompile(`(` + literalPattern + `)::text\s+AS\s+"table",\s+lower`)
	releasedTenant    = regexp.MustCompile(`hookline_tenant\s+:=\s+(` + literalPattern + `);`)
	releasedColumn    = regexp.MustCompile(`hookline_tenant\s+:=\s+hookline_row\.(` + identifierPattern + `)::text;`)
	releasedCondition = regexp.MustCompile(`(?s)BEGIN\s+IF\s+\((.*?)\s*\)\s+IS NOT TRUE THEN\s+RETURN NULL;`)
	releasedRecord    = regexp.MustCompile(`(?s)CASE WHEN TG_OP <> 'DELETE' THEN (.*) END AS record,`)
	releasedNoOld     = regexp.MustCompile(`NULL::json\s+AS\s+old_record\)`)
	releasedValue     = regexp.MustCompile(`NEW\.(` + identifierPattern + `)(?:\) #> ARRAY\[((?:(?:, )?` + literalPattern + `)+))?|` + identifierPattern)
	oneLiteral        = regexp.MustCompile(literalPattern)
)

// readReleased recovers the flags from a function's text, and its trigger's name and type. Table has no schema.
func readReleased(source, trigger string, events int) Watch {
	_, message, _ := strings.Cut(source, "INTO hookline_data")
	w := Watch{
		Table: unquote(find(releasedTable, message)), Name: strings.TrimPrefix(trigger, triggerPrefix),
		Tenant: unquote(find(releasedTenant, source)), When: find(releasedCondition, source), NoOldRecord: releasedNoOld.MatchString(source),
	}
	if w.When == "true" {
		w.When = ""
	}
	if column := find(releasedColumn, source); column != "" {
		w.TenantColumn = typedName(unquote(column))
	}
	var columns []string
	for _, value := range releasedValue.FindAllStringSubmatch(find(releasedRecord, message), -1) {
		if value[1] == "" {
			continue // a member's name
		}
		path := []string{unquote(value[1])}
		for _, key := range oneLiteral.FindAllString(value[2], -1) {
			path = append(path, unquote(key))
		}
		columns = append(columns, typedName(path...))
	}
	w.Columns = strings.Join(columns, ",")
	for _, event := range []struct {
		operation string
		bit       int // of pg_trigger.tgtype
	}{{"insert", 1 << 2}, {"update", 1 << 4}, {"delete", 1 << 3}} {
		if events&event.bit != 0 {
			w.Operations = append(w.Operations, event.operation)
		}
	}
	return w
}

// unquote undoes literal or identifier.
func unquote(sql string) string {
	sql, escaped := strings.CutPrefix(sql, "E")
	if sql == "" {
		return ""
	}
	if escaped {
		sql = strings.ReplaceAll(sql, `\\`, `\`)
	}
	return strings.ReplaceAll(sql[1:len(sql)-1], sql[:1]+sql[:1], sql[:1])
}

// change is the data of a trigger's row.
type change struct {
	Table     string `json:"table"`
	Operation string `json:"operation"`
	Record    record `json:"record"`
	OldRecord record `json:"old_record"`
}

type record map[string]json.RawMessage

// untrustedChange is nil unless a trigger of the first release may have written the row.
func (r *row) untrustedChange() *change {
	var c change
	if m := &r.message; r.trusted || m.IdempotencyKey != "" || !bytes.HasPrefix(m.Data, []byte(`{"table":"`)) ||
		json.Unmarshal(m.Data, &c) != nil || string(m.Type) != engine.TypeSegment(c.Table)+"."+c.Operation {
		return nil
	}
	return &c
}

// doubt is the reason to park the row, or "". The row does not say which function wrote it, so all that could have count.
func (c *change) doubt(watches []installedWatch) string {
	var named, fitting []installedWatch
	for _, w := range watches {
		if w.version == 1 && strings.HasPrefix(w.function, functionStem(c.Table)) && (w.released.Table == c.Table || w.released.Table == "") {
			if named = append(named, w); c.fits(&w.released) {
				fitting = append(fitting, w)
			}
		}
	}
	if len(fitting) == 0 {
		fitting = named // the row is older than the function's present text
	}
	for _, w := range fitting {
		switch {
		case w.shared:
			return doubtful + " for one of two tables, so its tenant may be wrong: renew the trigger, check the row, and retry it with --as-is"
		case w.released.Tenant == "" && c.mayHaveMoved(w.released.TenantColumn):
			return doubtful + ", so old_record may be another tenant's: renew the trigger, check the row, and retry it with --as-is"
		}
	}
	return ""
}

// fits reports whether the change has the watch's columns.
func (c *change) fits(w *Watch) bool {
	paths, err := parseNames(w.Columns)
	if err != nil {
		return true
	}
	members, listed := record{}, record{}
	maps.Copy(members, c.Record)
	maps.Copy(members, c.OldRecord)
	for _, path := range paths {
		listed[path[0]] = nil
	}
	return (c.OldRecord == nil || !w.NoOldRecord) &&
		(len(members) == 0 || slices.Equal(slices.Sorted(maps.Keys(members)), slices.Sorted(maps.Keys(listed))))
}

// mayHaveMoved reports whether old_record may show the new tenant anything of a former one's.
func (c *change) mayHaveMoved(tenantColumn string) bool {
	same := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	if c.Operation != "update" || c.OldRecord == nil || maps.EqualFunc(c.OldRecord, c.Record, same) {
		return false
	}
	column, err := parseName(tenantColumn, 1)
	if err != nil {
		return true
	}
	before, listed := c.OldRecord[column[0]]
	return !listed || (string(before) != "null" && !same(before, c.Record[column[0]]))
}
