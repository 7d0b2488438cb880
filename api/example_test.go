package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hookline/hookline/api"
)

func Example() {
	body, err := json.Marshal(api.EndpointFields{
		URL:        new("https://example.com/webhooks"),
		EventTypes: []api.TypePattern{"invoice.*"},
		Ordering:   new(api.OrderingStrict),
		Timeout:    new(api.Duration(5 * time.Second)),
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(string(body))
	// Output: {"url":"https://example.com/webhooks","event_types":["invoice.*"],"timeout":"5s","ordering":"strict"}
}

func ExampleProblem() {
	reply := `{"status":422,"code":"invalid_field","field":"timeout","detail":"timeout: use a duration from 1ms to 30s"}`
	var problem api.Problem
	if err := json.Unmarshal([]byte(reply), &problem); err != nil {
		panic(err)
	}
	err := fmt.Errorf("creating the endpoint: %w", &problem)

	fmt.Println(errors.Is(err, api.CodeInvalidField), errors.Is(err, api.CodeNotFound))
	if p, ok := errors.AsType[*api.Problem](err); ok {
		fmt.Println(p.Field)
	}
	// Output:
	// true false
	// timeout
}
