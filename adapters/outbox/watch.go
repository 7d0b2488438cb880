package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

const (
	// triggerPrefix sorts before lower-case names. Triggers fire by name, so a
	// change is numbered before another trigger can change the row again.
	triggerPrefix = "_hookline_"
	// maxFunctionStem leaves room in a name for the hash that makes it unique.
	maxFunctionStem = 40
)

// wholeRow finds NEW or OLD without a column's name.
var wholeRow = regexp.MustCompile(`(?i)\b(new|old)\b"?\s*($|[^.\s"']|\.\s*\*)`)

// Watch describes a trigger that publishes a table's changes. The fields are as a person typed them.
type Watch struct {
	Table string
	// Name tells several triggers on one table apart.
	Name string
	// Type is what its messages' types begin with. By default it is made from the table's name.
	Type string
	// Exactly one of Tenant and TenantColumn is set.
	Tenant, TenantColumn string
	// Columns lists columns, or dotted paths into them, separated by commas.
	Columns    string
	Operations []string
	// When is an SQL condition over NEW, OLD and TG_OP.
	When string
	// Changed leaves out an update that changes nothing of Columns.
	Changed     bool
	NoOldRecord bool
}

// watchScript is what watch.sql takes: names as they are, and the rest as SQL.
type watchScript struct {
	Version                                      int
	TableName, TypePrefix, Trigger, FunctionStem string
	// TypePattern is a regular expression for the place in a function's text where TypePrefix is used.
	TypePattern string
	// Illegible says that TypePrefix has kept no letter of the table's name.
	TypeGiven, Illegible bool
	// Flags make this script again. Uses holds the name of each column that it reads, or is "*".
	Flags, Uses string
	// Operations publish, and Events fire the trigger.
	Operations, Events []string
	// MissesMoves says that updates publish, but not all that Postgres makes of one across partitions.
	MissesMoves bool

	Table, TenantOfOld, TenantOfNew, Condition, Record, OldRecord, WholeColumns string
	// FixedTenant is the text of the tenant's literal, or NULL. Unchanged is empty, or true of an update to leave out.
	FixedTenant, Unchanged string
	// Tag is for dollar quotes, and occurs in none of the other fields.
	Tag string
}

// SQL returns the script that installs the trigger.
func (w *Watch) SQL() (string, error) {
	s := &watchScript{Version: scriptVersion, Flags: w.flags(), Uses: "*", FixedTenant: "NULL", Tag: "hookline"}
	if err := errors.Join(s.setNames(w), s.setTenant(w), s.setRecords(w), s.setOperations(w)); err != nil {
		return "", err
	}
	if !wholeRow.MatchString(w.When) {
		s.Uses = strings.ReplaceAll(w.Columns+" "+w.TenantColumn+" "+w.When, `""`, `"`)
	}
	s.Condition = "(" + cmp.Or(strings.Trim(w.When, "; \t\r\n"), "true")
	if strings.Contains(w.When, "--") {
		s.Condition += "\n" // ends a comment
	}
	s.Condition += ")"
	for typed := fmt.Sprint(*w); strings.Contains(typed, "$"+s.Tag); {
		s.Tag += "x"
	}
	var script strings.Builder
	err := scripts.ExecuteTemplate(&script, "watch.sql", s)
	return script.String(), err
}

func (s *watchScript) setNames(w *Watch) error {
	table, err := parseName(w.Table, 2)
	if err != nil {
		return fmt.Errorf("the table: %w", err)
	}
	s.Table, s.TableName = pgx.Identifier(table).Sanitize(), table[len(table)-1]
	s.FunctionStem, s.Trigger = functionStem(s.TableName), triggerPrefix+w.Name
	if w.Name != engine.TypeSegment(w.Name) || len(s.Trigger) > maxNameBytes {
		return fmt.Errorf(`--name: use 1 to %d of A-Z, a-z, 0-9, "_" and "-"`, maxNameBytes-len(triggerPrefix))
	}
	return s.setType(w)
}

func (s *watchScript) setType(w *Watch) error {
	prefix := cmp.Or(w.Type, engine.TypeSegment(s.TableName))
	s.TypePrefix, s.TypeGiven = prefix+".", w.Type != ""
	s.TypePattern = regexp.QuoteMeta(literal(s.TypePrefix)) + `\s+\|\|\s+lower\(TG_OP`
	s.Illegible = prefix != s.TableName && !strings.ContainsFunc(prefix, unicode.IsLetter)
	if err := new(engine.Message{Type: engine.MessageType(s.TypePrefix + "insert")}).Validate(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

func functionStem(table string) string {
	segment := engine.TypeSegment(table)
	return "watch_" + segment[:min(len(segment), maxFunctionStem)] + "_"
}

func (s *watchScript) setTenant(w *Watch) error {
	if (w.Tenant == "") == (w.TenantColumn == "") {
		return errors.New("give either --tenant or --tenant-column")
	}
	if w.Tenant != "" {
		s.TenantOfOld, s.TenantOfNew, s.FixedTenant = literal(w.Tenant), literal(w.Tenant), literal(literal(w.Tenant))
		if _, err := parseTenant(w.Tenant); err != nil {
			return fmt.Errorf("--%w", err)
		}
		return nil
	}
	column, err := parseName(w.TenantColumn, 1)
	if err != nil {
		return fmt.Errorf("--tenant-column: %w", err)
	}
	text := identifier(column[0]) + "::text"
	s.TenantOfOld, s.TenantOfNew = "OLD."+text, "NEW."+text
	return nil
}

func (s *watchScript) setOperations(w *Watch) error {
	for _, text := range w.Operations {
		operation := strings.ToUpper(strings.TrimSpace(text))
		if operation != "INSERT" && operation != "UPDATE" && operation != "DELETE" {
			return fmt.Errorf("--on: %q is not insert, update or delete", text)
		}
		if !slices.Contains(s.Operations, operation) {
			s.Operations = append(s.Operations, operation)
		}
	}
	if len(s.Operations) == 0 {
		return errors.New("--on: list one or more of insert, update and delete")
	}
	updates := slices.Contains(s.Operations, "UPDATE")
	if w.Changed && !updates {
		return errors.New("--changed is about updates: add update to --on, or leave it out")
	}
	s.MissesMoves = updates && len(s.Operations) < 3
	// To its tenants, a row that moves is deleted and inserted.
	if s.Events = s.Operations; w.TenantColumn != "" && !updates {
		s.Events = append(slices.Clone(s.Events), "UPDATE")
	}
	return nil
}

func (s *watchScript) setRecords(w *Watch) error {
	paths, err := parseNames(w.Columns)
	if err != nil {
		return fmt.Errorf("--columns: %w", err)
	}
	var whole []string
	for _, path := range paths {
		if path[0] == "*" {
			return errors.New("--columns: name each column, so that one added later is not sent unnoticed")
		}
		if len(path) == 1 {
			whole = append(whole, literal(path[0]))
		}
	}
	s.WholeColumns, s.Record = strings.Join(whole, ", "), objectSQL("NEW", paths, 0)
	if !w.NoOldRecord {
		s.OldRecord = objectSQL("OLD", paths, 0)
	}
	if w.Changed { // as text, because not every type has equality
		s.Unchanged = s.Record + "::text = " + objectSQL("OLD", paths, 0) + "::text"
	}
	return nil
}

// objectSQL builds the JSON object that holds the paths, which agree in their first depth parts.
func objectSQL(row string, paths [][]string, depth int) string {
	var names []string
	under := map[string][][]string{}
	for _, path := range paths {
		if under[path[depth]] == nil {
			names = append(names, path[depth])
		}
		under[path[depth]] = append(under[path[depth]], path)
	}
	members := make([]string, len(names))
	for i, name := range names {
		if end := slices.IndexFunc(under[name], func(path []string) bool { return len(path) == depth+1 }); end >= 0 {
			members[i] = valueSQL(row, under[name][end])
		} else {
			members[i] = objectSQL(row, under[name], depth+1)
		}
		members[i] += " AS " + identifier(name)
	}
	// json_build_object would stop at 50 members.
	return "(SELECT to_json(listed.*) FROM (SELECT " + strings.Join(members, ", ") + ") AS listed)"
}

func valueSQL(row string, path []string) string {
	column := row + "." + identifier(path[0])
	if len(path) == 1 {
		return column
	}
	keys := make([]string, len(path)-1)
	for i, key := range path[1:] {
		keys[i] = literal(key)
	}
	return "to_jsonb(" + column + ") #> ARRAY[" + strings.Join(keys, ", ") + "]"
}
