package outbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestAwkwardNamesStayNames(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		const table = `"My Shop"."Order's ""Items"" $hookline$ %s\"`
		f.run(`CREATE SCHEMA "My Shop"; CREATE TABLE ` + table + `
		("Id" int, "a.b,c" text, "it's ""x""" text, listed json, message int, "select" int, PRIMARY KEY ("a.b,c", "Id"))`)
		require.NoError(t, f.watch(Watch{
			Table: `My Shop.Order's "Items" $hookline$ %s\`, Columns: `Id, "a.b,c",it's "x",listed."$hookline_body$.'\",message,message.x,select`,
			When: `NEW."Id" > 0 AND TG_OP LIKE 'IN%' AND '$hooklinex_sql$' <> '';`,
		}))
		f.run(`INSERT INTO ` + table + ` VALUES (1, 'k', 'v', '{"$hookline_body$.''\\": 2, "other": 3}', 4, 5)`)
		require.Equal(t, []string{`{"table":"Order's \"Items\" $hookline$ %s\\","operation":"insert","record":` +
			`{"Id":1,"a.b,c":"k","it's \"x\"":"v","listed":{"$hookline_body$.'\\":2},"message":4,"select":5},"old_record":null}`}, f.drain())
		require.Equal(t, engine.MessageType("Order_s__Items___hookline___s_.insert"), f.stored[0].Type)
		require.Equal(t, `["k", 1]`, f.stored[0].OrderingKey)
	})
}

func TestAWideOrPartitionedTableOrAnOddKeyIsPublished(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		columns := []string{"id"}
		for i := range 80 {
			columns = append(columns, fmt.Sprint("c", i))
		}
		f.run(`CREATE TABLE wide (` + strings.Join(columns, " text, ") + ` text, PRIMARY KEY (id)) PARTITION BY HASH (id);
		CREATE TABLE part PARTITION OF wide FOR VALUES WITH (MODULUS 1, REMAINDER 0); CREATE TABLE keyless (n int)`)
		require.NoError(t, f.watch(Watch{Table: "wide", Columns: strings.Join(columns, ",")}))
		require.NoError(t, f.watch(Watch{Table: "keyless", Columns: "n"}))
		f.run(`INSERT INTO wide VALUES ('é'), (E'a\nb'), (repeat('k', 300)), (''); INSERT INTO keyless VALUES (1)`)
		require.Contains(t, f.drain()[0], `"c79":null`)
		require.Empty(t, f.reasons())
		var lengths []int
		for _, m := range f.stored {
			lengths = append(lengths, len(m.OrderingKey))
		}
		require.Equal(t, []int{2, 64, 64, 64, 0}, lengths)
		require.Equal(t, engine.MessageType("wide.insert"), f.stored[0].Type)
	})
}

func TestAMistakeFailsTheMigrationButNeverAWrite(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE TABLE orders (id int PRIMARY KEY, status text)`)
		require.ErrorContains(t, f.watch(Watch{Table: "Orders", Columns: "id"}), `"Orders" does not exist`)
		require.ErrorContains(t, f.watch(Watch{Table: "orders", Columns: "state"}), "state does not exist")
		require.ErrorContains(t, f.watch(Watch{Table: "orders", Columns: "id", When: "NEW.status"}), "boolean")
		require.ErrorContains(t, f.watch(Watch{Table: "orders", Columns: "id", When: "status = 'paid'"}), "ambiguous")

		require.NoError(t, f.watch(Watch{Table: "orders", Columns: "id,status", When: "1 / NEW.id = 1"}))
		f.run(`INSERT INTO orders VALUES (0), (2); ALTER TABLE orders DROP status; INSERT INTO orders VALUES (1)`)
		require.Empty(t, f.drain())
		require.Regexp(t, `^the trigger's condition raised SQLSTATE 22012.*\nthe trigger could not read.*42703.*$`, strings.Join(f.reasons(), "\n"))
		changed, err := f.outbox.ChangeParked(t.Context(), engine.ParkedChange{Action: engine.RetryParked, Numbers: []int64{1}}, nil)
		require.NoError(t, err)
		require.Equal(t, engine.ParkedResult{Done: 1}, changed)
		require.Contains(t, f.drain()[0], `"record":{"id":0,"status":null}`)
	})
}

func TestBadFlagsAreRefusedByName(t *testing.T) {
	for want, change := range map[string]func(*Watch){
		"the table":       func(w *Watch) { w.Table = "a.b.c" },
		"either --tenant": func(w *Watch) { w.TenantColumn = "shop" },
		"_system":         func(w *Watch) { w.Tenant = "_system" },
		"--tenant: use":   func(w *Watch) { w.Tenant = "a b" },
		"empty name":      func(w *Watch) { w.Columns = "a,,b" },
		"unclosed quote":  func(w *Watch) { w.Columns = `"a` },
		"name each":       func(w *Watch) { w.Columns = "*" },
		"63 bytes":        func(w *Watch) { w.Columns = strings.Repeat("c", 64) },
		"--on":            func(w *Watch) { w.Operations = []string{"truncate"} },
		"--type: use":     func(w *Watch) { w.Type = "eu..orders" },
		"--changed":       func(w *Watch) { w.Changed = true },
		"--name":          func(w *Watch) { w.Name = "a b" },
	} {
		w := Watch{Table: "orders", Name: "watch", Tenant: "acme", Columns: "id", Operations: []string{"insert"}}
		change(&w)
		_, err := w.SQL()
		require.ErrorContains(t, err, want)
	}
}
