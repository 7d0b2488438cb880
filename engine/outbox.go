package engine

// OutboxRow is what the log remembers of a row in an application's outbox, until that row is gone.
type OutboxRow struct {
	Number  int64
	Message MessageID
	// Stored says that the message entered the log, though it may have left it since.
	Stored bool
}
