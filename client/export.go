package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
)

// ExportRequest says what to export. Its zero value is all that is retained, as JSON Lines.
type ExportRequest struct {
	// Since and Until bound the time at which attempts were recorded.
	Since, Until time.Time
	Format       api.ExportFormat
}

// ExportAttempts writes what an endpoint was sent, with the answers, as it arrives. After an error, what was
// written is incomplete. Only ctx limits its time, and it is not tried again once it has begun to write.
func (c *Client) ExportAttempts(ctx context.Context, tenant api.Tenant, id api.EndpointID, export ExportRequest, to io.Writer, options ...CallOption) error {
	r := newRequest(http.MethodGet, "/v1/tenants/{tenant}/endpoints/{id}/export", tenant, id).
		withQuery(params{"since": timeParam(export.Since), "until": timeParam(export.Until), "format": string(export.Format)}.query())
	r.download = &download{to: to, mediaType: export.Format.MediaType()}
	return c.do(context.WithValue(ctx, downloadKey{}, r.download), r, options)
}

// download takes the body of a success, which is too large to be kept.
type download struct {
	to        io.Writer
	mediaType string
	// failure is the first error of to.
	failure error
}

// downloadKey takes a *download to the transport that is in process.
type downloadKey struct{}

func (d *download) Write(text []byte) (n int, err error) {
	if d.failure == nil && len(text) > 0 {
		n, d.failure = d.to.Write(text)
	}
	return n, d.failure
}

func (c *Client) receive(d *download, response *http.Response) error {
	if response.Header.Get("Content-Type") != d.mediaType {
		return c.foreignReply()
	}
	switch _, err := io.Copy(d, response.Body); {
	case d.failure != nil:
		return d.failure
	case err != nil:
		return fmt.Errorf("the export broke off, and is incomplete: %w", err)
	default:
		return nil
	}
}
