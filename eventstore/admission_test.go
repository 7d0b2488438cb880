package eventstore

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestATenantThatOutrunsTheRouterIsSlowedThenRefusedAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAdmission()
		var position engine.Position
		publish := func(tenant engine.Tenant) error {
			position++
			messages := []*engine.Message{{Tenant: tenant, Position: position}}
			release, err := a.admit(t.Context(), messages)
			if err == nil {
				a.appended(messages)
				release()
			}
			return err
		}
		a.routed(0, map[engine.Tenant]int{"flood": 1000})
		for range maxUnroutedDeliveries / 1000 {
			require.NoError(t, publish("flood"))
		}
		require.ErrorIs(t, publish("flood"), ErrOverloaded)
		require.NoError(t, publish("quiet"))

		time.AfterFunc(admissionPatience/2, func() { a.routed(1, map[engine.Tenant]int{"flood": 1000}) })
		require.NoError(t, publish("flood"), "it waits for the router to make room")
		a.routed(position, nil)
		require.Empty(t, a.tenants)
	})
}

func TestOneTenantCannotFillTheAppendersQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAdmission()
		large := make([]byte, maxQueuedBytes/8)
		accepted := func(tenant engine.Tenant) (count int) {
			for ; ; count++ {
				if _, err := a.admit(t.Context(), []*engine.Message{{Tenant: tenant, Data: large}}); err != nil {
					return count
				}
			}
		}
		require.Equal(t, []int{4, 4, 0}, []int{accepted("a"), accepted("b"), accepted("c")})
	})
}
