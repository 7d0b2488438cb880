package httpapi

import (
	"net/http"

	"github.com/hookline/hookline/httpapi/internal/dashboard"
)

func (a *server) routeDashboard() error {
	if len(a.SessionKeys) == 0 {
		return nil
	}
	pages, err := dashboard.New(dashboard.Options{
		API: a, Sessions: &sessions{server: a, turns: newTurns("of this tenant's pages", sessionRule)},
		Keys: a.SessionKeys, PublicURL: a.PublicURL, DeliveryOff: a.DeliveryOff, Upgrading: a.Store.Nodes.Upgrading, Log: a.Log,
	})
	if err != nil {
		return err
	}
	a.mux.Handle(dashboard.Root, pages)
	a.mux.Handle(dashboard.Root+"/", pages)
	a.mux.Handle("GET /{$}", http.RedirectHandler(dashboard.Root, http.StatusFound))
	return nil
}
