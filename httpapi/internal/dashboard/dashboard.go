package dashboard

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/portal"
)

const (
	// Root is the path that the dashboard must be mounted at.
	Root = "/ui"

	signInPath = Root + "/sign-in"
	portalPath = Root + "/portal"
)

// Options configure the dashboard.
type Options struct {
	// API serves /v1.
	API      http.Handler
	Sessions Sessions
	// Keys encrypt cookies: the first seals, and any opens.
	Keys      [][32]byte
	PublicURL string
	Portal    portal.Settings
	// DeliveryOff puts a warning on every page.
	DeliveryOff bool
	// HasOutbox adds the page of parked rows to the navigation.
	HasOutbox bool
	// Upgrading reports whether changes are refused until an older node has stopped.
	Upgrading func() bool
	Log       *slog.Logger
}

type dashboard struct {
	Options
	// rest has no key: the context of each call says who the visitor is.
	rest    *client.Client
	cookies *cookies
	company brand
}

// PortalURL returns the link whose secret goes to Sessions.OpenLink.
func PortalURL(publicURL, secret string) string {
	return publicURL + portalPath + "?token=" + url.QueryEscape(secret)
}

// New returns the handler of Root and everything below it.
func New(options Options) (http.Handler, error) {
	if options.API == nil || options.Sessions == nil || options.Upgrading == nil {
		return nil, errors.New("the dashboard needs the API, its sessions and word of upgrades")
	}
	public, err := url.Parse(options.PublicURL)
	if err != nil {
		return nil, fmt.Errorf("read the public URL: %w", err)
	}
	d := &dashboard{Options: options}
	if d.rest, err = client.New(client.Options{Handler: options.API, RetryFor: client.NoRetries}); err != nil {
		return nil, err
	}
	if d.cookies, err = newCookies(options.Keys, public.Scheme == "https"); err != nil {
		return nil, err
	}
	routes := d.routes()
	d.company = companyBrand(routes, &d.Portal)
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(d.open(refuseCrossSite))
	if public.Host != "" { // a proxy may rewrite the Host header
		if err := sameOrigin.AddTrustedOrigin(public.Scheme + "://" + public.Host); err != nil {
			return nil, fmt.Errorf("trust the public URL: %w", err)
		}
	}
	return d.withSecurityHeaders(withSeats(sameOrigin.Handler(routes))), nil
}

func (d *dashboard) routes() *http.ServeMux {
	const (
		tenant    = Root + "/tenants/{tenant}"
		endpoint  = tenant + "/endpoints/{endpoint}"
		request   = endpoint + "/deliveries/{delivery}/request"
		source    = tenant + "/sources/{source}"
		eventType = eventTypesPath + "/{type}"
	)
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Root+"/assets/{name}", serveAsset)
	mux.Handle("GET "+Root+"/{$}", http.RedirectHandler(Root, http.StatusFound))
	for pattern, page := range map[string]handler{
		"GET " + signInPath:          showSignIn,
		"POST " + signInPath:         signIn,
		"GET " + portalPath:          openPortal,
		"POST " + Root + "/sign-out": signOut,
	} {
		mux.Handle(pattern, d.open(page))
	}
	for pattern, page := range map[string]handler{
		Root + "/":                                      func(*visit) error { return errNoSuchPage },
		"GET " + Root:                                   showHome,
		"GET " + Root + "/find":                         find,
		"GET " + Root + "/tenants":                      listTenants,
		"GET " + Root + "/new-tenant":                   showNewTenant,
		"POST " + Root + "/new-tenant":                  createTenant,
		"GET " + Root + "/endpoints":                    listEndpoints,
		"GET " + Root + "/deliveries":                   searchDeliveries,
		"GET " + tenant + "/deliveries":                 searchDeliveries,
		"GET " + tenant:                                 showOverview,
		"GET " + Root + slowestPath:                     showSlowest,
		"GET " + tenant + slowestPath:                   showSlowest,
		"GET " + endpoint + slowestPath:                 showSlowest,
		"GET " + Root + groupsPath:                      showGroups,
		"GET " + tenant + groupsPath:                    showGroups,
		"GET " + Root + "/audit":                        listAudit,
		"GET " + tenant + "/audit":                      listAudit,
		"GET " + keysPath:                               listKeys,
		"POST " + keysPath:                              createKey,
		"POST " + keysPath + "/{key}/revoke":            revokeKey,
		"GET " + tenant + tenantSettingsPath:            showTenantSettings,
		"POST " + tenant + tenantSettingsPath:           saveTenantSettings,
		"POST " + tenant + "/status":                    setTenantStatus,
		"POST " + tenant + "/delete":                    deleteTenant,
		"GET " + tenant + "/portal":                     listPortalLinks,
		"POST " + tenant + "/portal":                    createPortalLink,
		"POST " + tenant + "/portal/{token}/revoke":     revokePortalLink,
		"GET " + tenant + "/messages":                   listMessages,
		"GET " + tenant + "/messages/{message}":         showMessage,
		"GET " + tenant + "/messages/{message}/payload": downloadPayload,
		"GET " + tenant + "/endpoints":                  listEndpoints,
		"GET " + tenant + "/endpoints/new":              showNewEndpoint,
		"POST " + tenant + "/endpoints/new":             createEndpoint,
		"GET " + endpoint:                               atAnyEndpoint(showEndpoint),
		"POST " + endpoint + "/test":                    atEndpoint(testEndpoint),
		"GET " + endpoint + "/deliveries":               atAnyEndpoint(listDeliveries),
		"GET " + request:                                showSentRequest,
		"GET " + request + "/body":                      downloadSentBody,
		"GET " + endpoint + "/export":                   downloadExport,
		"GET " + endpoint + "/history":                  atAnyEndpoint(listHistory),
		"GET " + endpoint + "/cancel":                   atEndpoint(showCancel),
		"POST " + endpoint + "/cancel":                  atEndpoint(cancelDeliveries),
		"POST " + endpoint + "/send-now":                sendNow,
		"GET " + tenant + "/erase":                      showErasure,
		"POST " + tenant + "/erase":                     eraseMessages,
		"GET " + endpoint + "/settings":                 atEndpoint(showSettings),
		"POST " + endpoint + "/settings":                atEndpoint(saveSettings),
		"POST " + endpoint + "/settings/test":           atEndpoint(testSettings),
		"POST " + endpoint + "/reveal":                  atEndpoint(revealSecret),
		"POST " + endpoint + "/rotate":                  atEndpoint(rotateSecret),
		"GET " + endpoint + "/replays":                  atEndpoint(showReplays),
		"POST " + endpoint + "/replays":                 atEndpoint(startReplay),
		"GET " + endpoint + "/replays/{replay}":         atEndpoint(showReplay),
		"POST " + endpoint + "/replays/{replay}/cancel": cancelReplay,
		"POST " + endpoint + "/status":                  atEndpoint(setStatus),
		"POST " + endpoint + "/max-in-flight":           setMaxInFlight,
		"POST " + endpoint + "/retry":                   retryDelivery,
		"POST " + endpoint + "/delete":                  deleteEndpoint,
	} {
		mux.Handle(pattern, d.signedIn(page))
	}
	for pattern, page := range map[string]handler{
		"GET " + Root + eventTypesPath:            listEventTypes,
		"GET " + tenant + eventTypesPath:          listEventTypes,
		"GET " + Root + eventType:                 showEventType,
		"GET " + tenant + eventType:               showEventType,
		"GET " + newEventTypePath:                 newEventType,
		"POST " + newEventTypePath:                saveEventType,
		"GET " + Root + eventType + "/edit":       editEventType,
		"POST " + Root + eventType + "/edit":      saveEventType,
		"POST " + Root + eventType + "/delete":    deleteEventType,
		"GET " + endpoint + "/setup":              atEndpoint(showSetup),
		"POST " + endpoint + "/setup":             atEndpoint(testSetup),
		"GET " + endpoint + "/transform":          atEndpoint(showTransform),
		"POST " + endpoint + "/transform":         atEndpoint(saveTransform),
		"POST " + endpoint + "/transform/preview": atEndpoint(showTransform),
		"GET " + outboxPath:                       listParked,
		"POST " + outboxPath + "/retry":           retryParked,
		"POST " + outboxPath + "/discard":         discardParked,
		"GET " + tenant + "/sources":              listSources,
		"GET " + tenant + "/sources/new":          inboundForm.blank,
		"POST " + tenant + "/sources/new":         inboundForm.create,
		"GET " + tenant + "/sources/new/broker":   brokerForm.blank,
		"POST " + tenant + "/sources/new/broker":  brokerForm.create,
		"GET " + source + "/parked":               listParked,
		"GET " + source + "/parked/{number}":      showParkedRecord,
		"POST " + source + "/parked/retry":        retryParked,
		"POST " + source + "/parked/discard":      discardParked,
		"GET " + source:                           atSource(showSource),
		"POST " + source:                          atSource(saveSource),
		"POST " + source + "/delete":              deleteSource,
	} {
		mux.Handle(pattern, d.signedIn(page))
	}
	for _, jobs := range []string{Root + "/replays", tenant + "/replays"} {
		mux.Handle("GET "+jobs, d.signedIn(showReplayJobs))
		mux.Handle("POST "+jobs, d.signedIn(startReplayJob))
		mux.Handle("GET "+jobs+"/{replay}", d.signedIn(showReplayJob))
		mux.Handle("POST "+jobs+"/{replay}/cancel", d.signedIn(cancelReplayJob))
	}
	return mux
}

func (d *dashboard) withSecurityHeaders(next http.Handler) http.Handler {
	policy := contentPolicy(d.Portal.Logo, nil)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// Under no-referrer, browsers post forms with "Origin: null", and over plain HTTP the origin is all that marks them as ours.
		header.Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

func refuseCrossSite(*visit) error {
	return refusal(http.StatusForbidden, "This form was sent from another site, so nothing was changed. Open its page here, and try again.")
}
