package engine

import (
	"time"

	"github.com/hookline/hookline/api"
)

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

// ParkedRow is an outbox row, or a broker's record, that waits for a person. Its texts may be anything, and are cut short.
type ParkedRow struct {
	Number    int64     `json:"number"`
	CreatedAt time.Time `json:"created_at"`
	Tenant    string    `json:"tenant"`
	Type      string    `json:"type"`
	Reason    string    `json:"reason"`
	// Doubtful says that sending it may show a tenant what is another's.
	Doubtful bool `json:"doubtful"`
}

// ParkedAction is what can be done with parked rows.
type ParkedAction int

const (
	// RetryParked lets rows be judged again. It leaves the doubtful ones: what raised the doubt may be gone by now.
	RetryParked ParkedAction = iota
	// RetryParkedAsIs is RetryParked for someone who vouches for the doubtful rows.
	RetryParkedAsIs
	// DiscardParked deletes rows.
	DiscardParked
)

// ParkedChange is an action on parked rows. A field that is empty does not narrow them.
type ParkedChange struct {
	Action  ParkedAction
	Numbers []int64
	Tenant  string
}

// NotParked refuses a ParkedChange for one of its numbers.
func NotParked(number int64) error {
	return refuse("numbers", "no parked row has the number %d, so nothing was changed: list them again", number)
}

// ParkedResult counts the rows of a ParkedChange: those that it changed, and the doubtful ones that it left.
type ParkedResult struct{ Done, Doubtful int64 }

// ParkedNotice returns the message that tells SystemTenant how many rows are parked, and which were last.
func ParkedNotice(id MessageID, parked int64, latest []ParkedRow, now time.Time) *Message {
	data := api.OutboxNotice{Parked: parked}
	for _, row := range latest {
		data.Rows = append(data.Rows, api.ParkedRow(row))
	}
	notice := newNotice(outboxParked, data, "", now)
	notice.ID = id
	return notice
}
