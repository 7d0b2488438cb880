package outbox

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

type parkedNotice struct {
	ID     engine.MessageID `json:"-"`
	Parked int64
	Rows   []engine.ParkedRow
}

// notice drains and counts without the pause. It returns what _system is told, or nil.
func (f *fixture) notice() *parkedNotice {
	f.t.Helper()
	f.drain()
	f.stored, f.announcer.next = nil, time.Time{}
	require.NoError(f.t, f.announce(f.t.Context()))
	if len(f.stored) == 0 {
		return nil
	}
	require.Len(f.t, f.stored, 1)
	notice := &parkedNotice{ID: f.stored[0].ID}
	require.NoError(f.t, json.Unmarshal(f.stored[0].Data, notice))
	return notice
}

func TestEachParkingIsAnnouncedOnce(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_for_a"))
		require.Nil(t, f.notice())
		owner.run(`SELECT hookline_outbox.publish('a', 'bad type', '1')`)
		first := f.notice()
		require.Equal(t, "bad type", first.Rows[0].Type)
		require.Nil(t, f.notice())
		other := f.as(f.config.User)
		other.ours = f.ours
		require.Equal(t, first.ID, other.notice().ID, "the log stores it once")

		owner.run(`ALTER TABLE orders DROP note; INSERT INTO orders VALUES (1)`)
		f.answer, f.announcer.next = func([]*engine.Message) error { return errors.New("away") }, time.Time{}
		require.ErrorContains(t, f.announce(t.Context()), "away")
		f.answer = nil
		byTrigger := f.notice()
		require.EqualValues(t, 2, byTrigger.Parked)
		require.Contains(t, byTrigger.Rows[0].Reason, "the trigger could not read")

		owner.run(`UPDATE hookline_outbox.messages SET parked_reason = NULL WHERE number = 1`)
		again := f.notice()
		require.EqualValues(t, 1, again.Rows[0].Number)
		require.NotEqual(t, byTrigger.ID, again.ID)
		owner.run(`DELETE FROM hookline_outbox.messages WHERE number = 1`)
		require.Nil(t, f.notice())
	})
}

func TestAFloodOfParkedRowsRaisesFewAndSmallNotices(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		var notices int
		for range 2 * noticeBurst {
			f.run(`INSERT INTO hookline_outbox.messages (parked_reason) SELECT 'unfit' FROM generate_series(1, 50)`)
			if notice := f.notice(); notice != nil {
				require.Len(f.t, notice.Rows, noticeRows)
				notices++
			}
		}
		require.Equal(f.t, noticeBurst, notices)
		f.announcer.notices = noticeLimit(f.Poll) // as time would
		require.EqualValues(f.t, 2*noticeBurst*50, f.notice().Parked)
	})
}
