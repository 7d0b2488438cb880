package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hookline/hookline/httpapi"
)

type readyCommand struct {
	Listen string `env:"HOOKLINE_LISTEN" default:"${listen}" help:"Address at which the server listens."`
}

func (c *readyCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, localURL(c.Listen)+"/readyz", nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", httpapi.HealthCheckAgent)
	response, err := new(http.Transport).RoundTrip(request) // never through a proxy
	if err != nil {
		return fmt.Errorf("not ready: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("not ready: %s answers %s", request.URL, response.Status)
	}
	fmt.Println("ready")
	return nil
}
