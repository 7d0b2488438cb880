package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"
)

type demoReply struct {
	ID   string
	Data []struct{ ID string }
}

func (d *demo) placeEndpoint(ctx context.Context, s *server) error {
	found, err := d.call(ctx, s, http.MethodGet, "/endpoints?external_id="+demoExternalID, "")
	if err != nil {
		return err
	}
	method, path := http.MethodPost, "/endpoints"
	if len(found.Data) > 0 {
		method, path = http.MethodPatch, path+"/"+found.Data[0].ID
	}
	_, err = d.call(ctx, s, method, path, fmt.Sprintf(`{"url":%q,"secret":%q,"external_id":%q,"name":"Demo receiver",`+
		`"status":"active","signature":"hmac","event_types":["*"],"filter":""}`, d.url, string(d.secret), demoExternalID))
	return err
}

func (d *demo) publish(ctx context.Context, s *server) (string, error) {
	reply, err := d.call(ctx, s, http.MethodPost, "/messages", `{"type":"demo.hello","data":{"greeting":"Hello from Hookline"}}`)
	return reply.ID, err
}

// call waits out an upgrade, during which changes are refused.
func (d *demo) call(ctx context.Context, s *server, method, path, body string) (reply demoReply, err error) {
	for ctx.Err() == nil {
		request := httptest.NewRequestWithContext(ctx, method, "/v1/tenants/"+demoTenant+path, bytes.NewBufferString(body))
		request.Header.Set("Authorization", "Bearer "+s.engine.APIKey())
		answer := httptest.NewRecorder()
		s.engine.Handler().ServeHTTP(answer, request)
		if answer.Code < http.StatusMultipleChoices {
			return reply, json.NewDecoder(answer.Body).Decode(&reply)
		}
		if answer.Code != http.StatusServiceUnavailable {
			return reply, fmt.Errorf("%s", answer.Body)
		}
		time.Sleep(time.Second)
	}
	return reply, ctx.Err()
}
