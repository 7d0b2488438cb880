package nodes

import "context"

// NoteVersion records that this version of the program has started, unless it is the one that started last.
func (s *Store) NoteVersion(ctx context.Context, version string) error {
	return s.db.Exec(ctx, `
		INSERT INTO hookline.versions SELECT $1, $2::text
		WHERE $2::text IS DISTINCT FROM (SELECT version FROM hookline.versions ORDER BY started_at DESC LIMIT 1)
		ON CONFLICT DO NOTHING`, s.Now(), version)
}
