package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	attemptTimeout   = 15 * time.Second
	maxResponseBytes = 1024
	// maxIdleConnections is above the most requests that any row has in flight, so none is dialled twice.
	maxIdleConnections = 2048
)

var transport = &http.Transport{MaxIdleConnsPerHost: maxIdleConnections, DisableCompression: true}

// send makes one attempt, signed as Standard Webhooks specifies.
func send(ctx context.Context, e endpoint, m message) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(m.body))
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, e.key)
	mac.Write([]byte(m.id + "." + timestamp + "."))
	mac.Write(m.body)
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"Webhook-Id":        {m.id},
		"Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes) // Only the status counts.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}
