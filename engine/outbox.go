package engine

// OutboxRow is what the log remembers of a row in an application's outbox, until that row is gone.
type OutboxRow struct {
	Number  int64
	Message MessageID
	// Stored says that the message entered the log, though it may have left it since.
	Stored bool
}

// OutboxClaim is what an installation knows of an outbox's id.
type OutboxClaim struct {
	Ours bool
	// Notes is the key of the outbox's remembered rows. It stays when the id changes.
	Notes [16]byte
}
