package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type publishCommand struct {
	Type string `arg:"" optional:"" help:"The message's type, such as invoice.paid."`
	Data string `arg:"" optional:"" help:"Its data: JSON, @FILE, or - for standard input."`

	IdempotencyKey string        `placeholder:"KEY" help:"Makes publishing it again harmless."`
	OrderingKey    string        `placeholder:"KEY" help:"Keeps it in order with the others of this key."`
	Channels       []api.Channel `placeholder:"NAME" help:"Endpoints that have channels get it only if they share one."`

	File     string `short:"f" placeholder:"FILE" help:"Publish a file instead, or - for standard input: {\"type\":...,\"data\":...} objects, one after another or in an array."`
	FromLine int    `default:"1" placeholder:"N" help:"Begin at this line of the file."`
	Again    bool   `help:"Publish the file's messages as new ones, even if they were published before."`
	Resume   string `placeholder:"RUN" help:"Go on with an interrupted --again, whose error names the run."`
	clientSettings
}

func (c *publishCommand) Run(ctx context.Context) error {
	switch {
	case c.File != "" && (c.Type+c.IdempotencyKey+c.OrderingKey != "" || c.Channels != nil):
		return errors.New("with --file, each message has its own type, data, keys and channels: leave them off the command line")
	case c.File == "" && (c.Again || c.Resume != ""):
		return errors.New("--again and --resume go with --file: a single message without --idempotency-key is always new")
	case c.File == "" && c.Data == "":
		return errors.New(`give a type and data, as in: hookline publish -t acme invoice.paid '{"amount":4200}', or a file with --file`)
	}
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	if c.File != "" {
		return c.publishFile(ctx, server)
	}
	data, err := readJSONArgument(c.Data)
	if err != nil {
		return err
	}
	message := api.NewMessage{Type: api.MessageType(c.Type), Data: data, IdempotencyKey: c.IdempotencyKey, OrderingKey: c.OrderingKey, Channels: c.Channels}
	receipt, err := show(func(record client.CallOption) (*api.Receipt, error) {
		return server.PublishMessage(ctx, server.tenant, message, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(receipt.raw)
	case receipt.value.Duplicate && c.IdempotencyKey != "":
		fmt.Println(receipt.value.ID, "was published before with this key")
	default:
		fmt.Println(receipt.value.ID)
	}
	return nil
}

func openInput(name string) (*os.File, error) {
	if name == "-" {
		return os.Stdin, nil
	}
	return os.Open(name)
}

// asUTF8 drops a byte order mark, and converts the UTF-16 that one announces.
func asUTF8(input io.Reader) io.Reader {
	return transform.NewReader(input, unicode.BOMOverride(transform.Nop))
}

// readJSONArgument returns the JSON that an argument is, or names as @FILE or -.
func readJSONArgument(argument string) ([]byte, error) {
	text, err := readArgument(argument)
	if err != nil {
		return nil, err
	}
	if len(text) > hookline.LargestPayload {
		return nil, errors.New("the JSON is larger than 16 MiB, which no server accepts")
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("not one JSON value (%w): mind the shell's quoting, or give a file as @FILE", err)
	}
	return bytes.TrimSpace(text), nil
}

// readArgument takes the text itself, @FILE, or - for standard input. It stops just past the largest payload.
func readArgument(argument string) ([]byte, error) {
	name, isFile := strings.CutPrefix(argument, "@")
	if !isFile && argument != "-" {
		return []byte(argument), nil
	}
	file, err := openInput(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(asUTF8(file), hookline.LargestPayload+1))
}
