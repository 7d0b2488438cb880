package journal

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// publisher plays the appender, which defers every message.
type publisher struct {
	*testing.T
	*admission
	position engine.Position
}

func (p *publisher) publish(tenant engine.Tenant, proposed proposal) error {
	admitted, err := p.admit(p.Context(), AdmissionWait, []*engine.Message{{Tenant: tenant}}, &proposed)
	if err == nil {
		p.position++
		p.appended(admitted, p.position)
	}
	return err
}

func TestATenantThatOutrunsTheRouterIsSlowedThenRefusedAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, wide := &publisher{T: t, admission: newAdmission()}, proposal{deliveries: 1000}
		for range maxLead / wide.deliveries {
			require.NoError(t, p.publish("flood", wide))
		}
		require.ErrorIs(t, p.publish("flood", wide), engine.ErrOverloaded)
		require.NoError(t, p.publish("quiet", wide))
		asked := time.Now()
		_, err := p.admit(t.Context(), time.Millisecond, []*engine.Message{{Tenant: "flood"}}, &wide)
		require.ErrorIs(t, err, engine.ErrOverloaded)
		require.Equal(t, time.Millisecond, time.Since(asked), "a caller that others wait behind")

		time.AfterFunc(AdmissionWait/2, func() { p.routed("flood", 2, time.Time{}) })
		require.NoError(t, p.publish("flood", wide), "it waits for the router to make room")
		require.ErrorIs(t, p.publish("flood", wide), engine.ErrOverloaded)

		for _, tenant := range p.behind() {
			p.routed(engine.Tenant(tenant), 0, time.Now())
		}
		require.Empty(t, p.deferred)
		require.NoError(t, p.publish("flood", proposal{deliveries: 500_000}), "the largest request gets in too")
		require.ErrorIs(t, p.publish("flood", proposal{}), engine.ErrOverloaded, "and its fan-out counts before the next")
	})
}

func TestAPublishWaitsOnlyForARouterThatIsAboutToCatchUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &publisher{T: t, admission: newAdmission()}
		waitOf := func(proposed proposal) time.Duration {
			started := time.Now()
			require.NoError(t, p.publish("acme", proposed))
			return time.Since(started)
		}
		require.Zero(t, waitOf(proposal{matched: true}))
		require.Zero(t, waitOf(proposal{}), "it will be deferred in any case")
		time.AfterFunc(catchUpTime/5, func() { p.routed("acme", 3, time.Time{}) })
		require.Equal(t, catchUpTime/5, waitOf(proposal{matched: true}))
		require.Equal(t, catchUpTime, waitOf(proposal{matched: true}))
		require.Zero(t, waitOf(proposal{matched: true}), "the router is far behind")
	})
}

func TestNoFewTenantsCanFillTheAppendersQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAdmission()
		large := make([]byte, maxQueuedBytes/16)
		accepted := func(tenant engine.Tenant) (count int) {
			for ; ; count++ {
				if _, err := a.admit(t.Context(), AdmissionWait, []*engine.Message{{Tenant: tenant, Data: large}}, &proposal{}); err != nil {
					return count
				}
			}
		}
		require.Equal(t, []int{8, 4, 2}, []int{accepted("a"), accepted("b"), accepted("c")})
	})
}
