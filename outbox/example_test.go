package outbox_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/hookline/hookline/outbox"
)

func ExamplePublish() {
	ctx := context.Background()
	db, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close(ctx)

	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE invoices SET paid = true WHERE id = 7`); err != nil {
			return err
		}
		return outbox.Publish(ctx, tx, outbox.Message{Tenant: "acme", Type: "invoice.paid", Data: json.RawMessage(`{"id": 7}`)})
	})
	if err != nil {
		log.Print(err)
	}
}

func ExamplePublish_databaseSQL() {
	markPaid := func(ctx context.Context, db *sql.DB) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if _, err := tx.ExecContext(ctx, `UPDATE invoices SET paid = true WHERE id = 7`); err != nil {
			return err
		}
		if err := outbox.Publish(ctx, tx, outbox.Message{Tenant: "acme", Type: "invoice.paid", Data: json.RawMessage(`{"id": 7}`)}); err != nil {
			return err
		}
		return tx.Commit()
	}

	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := markPaid(context.Background(), db); err != nil {
		log.Print(err)
	}
}
