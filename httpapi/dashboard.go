package httpapi

import (
	"net/http"

	"github.com/hookline/hookline/httpapi/internal/dashboard"
)

func (a *restAPI) routeDashboard() error {
	if len(a.SessionKeys) == 0 {
		return nil
	}
	pages, err := dashboard.New(dashboard.Options{
		API: a, Sessions: sessions{a}, Portal: a.Portal,
		Keys: a.SessionKeys, PublicURL: a.PublicURL, DeliveryOff: a.Service.DeliveryOff(), Upgrading: a.Service.Upgrading, Log: a.Log,
		HasOutbox: a.Service.HasOutbox(),
	})
	if err != nil {
		return err
	}
	a.mux.Handle(dashboard.Root, pages)
	a.mux.Handle(dashboard.Root+"/", pages)
	a.mux.Handle("GET /{$}", http.RedirectHandler(dashboard.Root, http.StatusFound))
	return nil
}
