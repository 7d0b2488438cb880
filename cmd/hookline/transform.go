package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// readTransform takes an expression, @FILE, or - for standard input. It keeps nil.
func readTransform(argument *string) (*string, error) {
	if argument == nil || *argument == "" {
		return argument, nil
	}
	text, err := readArgument(*argument)
	if err != nil {
		return nil, fmt.Errorf("the transform: %w", err)
	}
	if !utf8.Valid(text) {
		return nil, errors.New("the transform is not valid UTF-8: save it in that encoding")
	}
	if len(bytes.TrimSpace(text)) == 0 { // as after a command that failed, and no wish to remove it
		return nil, errors.New("the transform is empty: to have none, give ''")
	}
	return new(string(text)), nil
}

type setTransform struct {
	oneEndpoint
	Expression string `arg:"" help:"CEL such as '{\"event\": message.type}', @FILE, - for standard input, or '' for none."`
}

func (c *setTransform) Run(ctx context.Context) error {
	transform, err := readTransform(&c.Expression)
	if err != nil {
		return err
	}
	return c.update(ctx, api.EndpointFields{Transform: transform})
}

type previewRequest struct {
	oneEndpoint
	Message   api.MessageID   `placeholder:"ID" help:"A stored message."`
	Type      api.MessageType `placeholder:"TYPE" help:"This type, with its example from the catalogue. Default: test.ping."`
	Data      string          `placeholder:"JSON" help:"Data in place of the example, as JSON or @FILE."`
	Transform *string         `placeholder:"CEL" help:"Try this transform or @FILE in place of the endpoint's, without saving it."`
}

func (c *previewRequest) Run(ctx context.Context) (err error) {
	request := api.PreviewRequest{MessageID: c.Message, Type: c.Type}
	if request.Transform, err = readTransform(c.Transform); err != nil {
		return err
	}
	if c.Data != "" {
		if request.Data, err = readJSONArgument(c.Data); err != nil {
			return fmt.Errorf("--data: %w", err)
		}
	}
	preview, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.Preview, error) {
		return server.PreviewRequest(ctx, server.tenant, c.Endpoint, request, record)
	})
	if err != nil {
		return err
	}
	switch p := preview.value; {
	case c.JSON:
		err = printJSON(preview.raw)
	case p.Body != nil:
		printUntransformed(p.Untransformed)
		err = printRequest(p.URL, p.Headers, *p.Body)
	}
	if fault := preview.value.Error; fault != nil {
		return errors.New(oneLine(*fault))
	}
	return err
}

func printUntransformed(reason string) {
	if reason != "" {
		fmt.Fprintln(os.Stderr, "This message is Hookline's own, so it goes without the transform:", oneLine(reason))
	}
}
