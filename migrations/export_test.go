package migrations

import (
	"context"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

// Schema lets tests upgrade to versions of their own making.
type Schema struct{ *schema }

var (
	Files    = files
	Unfenced = unfenced
)

func ReadSchema(files fs.FS) Schema { return Schema{readSchema(files)} }

func (s Schema) Apply(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	return s.apply(ctx, config)
}

func (s Schema) Finish(ctx context.Context, conn *pgx.Conn) (bool, error) { return s.finish(ctx, conn) }
