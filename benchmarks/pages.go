package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// pageRequests lie under /ui, with the names of listRequests. {message} has reached {endpoint} by {delivery}.
var pageRequests = []string{
	"?range=24h", "?range=30d", "{busy}", "{wide}", "{widest}", "{quiet}",
	"/slowest", "{busy}/slowest", "{widest}/slowest", "{endpoint}/slowest", "/groups?by=tenant", "/groups?by=type", "{widest}/groups?by=type",

	"/tenants", "/tenants?sort=failure_rate&q=1", "/find?q={message}", "/keys", "/audit", "{busy}/audit", "{busy}/portal", "{busy}/settings",

	"/event-types", "{busy}/event-types", "{busy}/sources", "{endpoint}/setup",

	"/endpoints", "/endpoints?health=unhealthy&sort=severity", "/endpoints?sort=failure_rate", "{wide}/endpoints?sort=severity",
	"{widest}/endpoints", "{widest}/endpoints?sort=backlog", "{busy}/endpoints/new",
	"{endpoint}", "{endpoint}/deliveries", "{endpoint}/deliveries?status=failed", "{endpoint}/deliveries?status=pending",
	"{endpoint}/deliveries/{delivery}/request", "{endpoint}/history", "{endpoint}/replays", "{endpoint}/cancel", "{endpoint}/settings",

	"/deliveries", "/deliveries?status=failed", "{busy}/deliveries", "{widest}/deliveries?status=failed", "{quiet}/deliveries?status=failed",
	"/replays", "{busy}/replays", "{busy}/messages", "{busy}/messages/{message}",
}

func pagesRow(s scale) *row {
	return amidPlenty{root: "/ui", requests: pageRequests, enter: signIn}.row(s, "pages", "The dashboard's pages")
}

func signIn(ctx context.Context, r *run, client *http.Client) error {
	client.Jar, _ = cookiejar.New(nil) // it cannot fail without options
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.server.URL+"/ui/sign-in", strings.NewReader(url.Values{"key": {r.apiKey}}.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Without a session, each page would lead to the form, and that would be timed.
	if response.StatusCode != http.StatusOK || response.Request.URL.Path != "/ui" {
		return fmt.Errorf("signing in led to %s, which answered %d", response.Request.URL.Path, response.StatusCode)
	}
	return nil
}
