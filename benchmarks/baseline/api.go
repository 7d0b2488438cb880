package main

import (
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

const maxRequestBytes = 16 << 20

type endpoint struct {
	id  int
	url string
	key []byte
}

// A message holds the body of its webhook.
type message struct {
	id   string
	body []byte
}

type publication struct {
	Type string         `json:"type"`
	Data jsontext.Value `json:"data"`
}

type receipt struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Duplicate bool   `json:"duplicate"`
}

type api struct {
	authorization []byte
	design        design

	mu       sync.RWMutex
	lastID   int
	byTenant map[string][]int
}

func newAPI(key string, d design) http.Handler {
	a := &api{authorization: []byte("Bearer " + key), design: d, byTenant: map[string][]int{}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	routes.Handle("POST /v1/tenants/{tenant}/endpoints", route(a, http.StatusCreated, a.createEndpoint))
	routes.Handle("POST /v1/tenants/{tenant}/messages", route(a, http.StatusAccepted, a.publishOne))
	routes.Handle("POST /v1/tenants/{tenant}/messages/batch", route(a, http.StatusAccepted, a.publishBatch))
	return routes
}

func route[In, Out any](a *api, status int, handle func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), a.authorization) != 1 {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		var in In
		if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxRequestBytes), &in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out, err := handle(r, in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.MarshalWrite(w, out) // The client reports a broken reply.
	}
}

type newEndpoint struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

type createdEndpoint struct {
	ID int `json:"id,string"`
}

func (a *api) createEndpoint(r *http.Request, in newEndpoint) (createdEndpoint, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(in.Secret, "whsec_"))
	if err != nil {
		return createdEndpoint{}, err
	}
	a.mu.Lock()
	a.lastID++
	id := a.lastID
	a.mu.Unlock()
	if err := a.design.addEndpoint(r.Context(), endpoint{id, in.URL, key}); err != nil {
		return createdEndpoint{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	tenant := r.PathValue("tenant")
	a.byTenant[tenant] = append(a.byTenant[tenant], id)
	return createdEndpoint{id}, nil
}

func (a *api) publishOne(r *http.Request, in publication) (receipt, error) {
	out, err := a.publishBatch(r, batch{[]publication{in}})
	return out.Data[0], err
}

type batch struct {
	Messages []publication `json:"messages"`
}

type receipts struct {
	Data []receipt `json:"data"`
}

func (a *api) publishBatch(r *http.Request, in batch) (receipts, error) {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	messages, out := make([]message, len(in.Messages)), make([]receipt, len(in.Messages))
	for i, p := range in.Messages {
		messages[i] = message{"msg_" + uuid.NewString(), envelope(p, now)}
		out[i] = receipt{ID: messages[i].id, Type: p.Type, Timestamp: now}
	}
	a.mu.RLock()
	endpointIDs := a.byTenant[r.PathValue("tenant")]
	a.mu.RUnlock()
	return receipts{out}, a.design.accept(r.Context(), endpointIDs, messages)
}

// envelope appends bytes, so that the data arrives as it was published.
func envelope(p publication, timestamp string) []byte {
	body := make([]byte, 0, len(`{"type":"","timestamp":"","data":}`)+len(p.Type)+len(timestamp)+len(p.Data))
	body, _ = jsontext.AppendQuote(append(body, `{"type":`...), p.Type) // The decoder has checked the UTF-8.
	body = append(append(body, `,"timestamp":"`...), timestamp...)
	body = append(append(body, `","data":`...), p.Data...)
	return append(body, '}')
}
