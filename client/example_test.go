package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

func Example() {
	ctx := context.Background()
	url, key := testServer()
	hookline, err := client.New(client.Options{URL: url, APIKey: key})
	if err != nil {
		log.Fatal(err)
	}
	paid := api.NewMessage{Type: "invoice.paid", Data: json.RawMessage(`{"id": 17}`), IdempotencyKey: "invoice-17-paid"}
	for range 2 {
		receipt, err := hookline.PublishMessage(ctx, "acme", paid)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("duplicate:", receipt.Duplicate)
	}
	for message, err := range hookline.ListMessages("acme", client.MessageFilter{Type: "invoice.*"}).All(ctx, client.Paging{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(message.Type, string(message.Data))
	}
	// Output:
	// duplicate: false
	// duplicate: true
	// invoice.paid {"id": 17}
}

func ExampleIfMatch() {
	ctx := context.Background()
	url, key := testServer()
	hookline, err := client.New(client.Options{URL: url, APIKey: key})
	if err != nil {
		log.Fatal(err)
	}
	var seen client.Reply
	endpoint, err := hookline.CreateEndpoint(ctx, "globex", api.EndpointFields{URL: new("http://127.0.0.1:9000/webhooks")}, client.Record(&seen))
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"Billing", "Shipping"} {
		_, err := hookline.UpdateEndpoint(ctx, "globex", endpoint.ID, api.EndpointFields{Name: &name}, client.IfMatch(seen.ETag()))
		fmt.Println(name, "came too late:", errors.Is(err, api.CodePreconditionFailed))
	}
	// Output:
	// Billing came too late: false
	// Shipping came too late: true
}
