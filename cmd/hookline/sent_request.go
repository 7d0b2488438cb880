package main

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type showSentRequest struct {
	Endpoint api.EndpointID `arg:"" help:"The endpoint's id or external id."`
	Delivery api.DeliveryID `arg:"" help:"The delivery's id, as deliveries --json prints it."`
	Attempt  int            `placeholder:"NUMBER" help:"This attempt. Default: the last."`
	clientSettings
}

func (c *showSentRequest) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	sent, err := show(func(record client.CallOption) (*api.SentRequest, error) {
		return server.GetSentRequest(ctx, server.tenant, c.Endpoint, c.Delivery, c.Attempt, record)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(sent.raw)
	}
	return printRequest(sent.value.URL, sent.value.Headers, sent.value.Body)
}

// printRequest puts only the body on standard output, where a pipe gets its exact bytes.
func printRequest(url string, headers []api.Header, body string) error {
	fmt.Fprintln(os.Stderr, "POST", oneLine(url))
	for _, header := range headers {
		fmt.Fprintln(os.Stderr, oneLine(header.Name+": "+header.Value))
	}
	if term.IsTerminal(int(os.Stdout.Fd())) {
		body = "\n" + printable(body) + "\n"
	}
	_, err := fmt.Print(body)
	return err
}
