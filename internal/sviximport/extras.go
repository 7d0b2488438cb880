package sviximport

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Svix's hosted service has features that its open-source server lacks. None can be copied, so each is looked for and told of.

// extraReply has the fields of any of their replies that tell whether the feature is in use.
type extraReply struct {
	Enabled bool       `json:"enabled"`
	Cert    string     `json:"cert"`
	Data    []struct{} `json:"data"`
}

type extra struct{ path, name, remedy string }

var (
	endpointExtras = []extra{
		{"/transformation", "a transformation", "write it as a transform or a filter"},
		{"/oauth-config", "OAuth", "set oauth2"},
		{"/mtls-config", "a client certificate", "set tls"},
		{"/ca", "a certificate authority of its own", "set tls"},
	}
	destinations  = extra{"/destination", "FIFO, polling or other destinations", "they get nothing from Hookline"}
	accountExtras = []extra{
		{apiPath + "/operational-webhook/endpoint", "operational webhooks", "subscribe to Hookline's notices instead"},
		{"/ingest" + apiPath + "/source", "Ingest sources", "make them again as sources"},
	}
)

// uses reports whether what is at a path has the extra.
func (r *run) uses(ctx context.Context, path string, x extra) (bool, error) {
	if _, lacking := r.lacking.Load(x); lacking {
		return false, nil
	}
	var reply extraReply
	err := r.From.get(ctx, path+x.path, &reply)
	answer, _ := errors.AsType[*statusError](err)
	switch {
	case answer == nil || answer.status >= http.StatusInternalServerError:
		return reply.Enabled || reply.Cert != "" || len(reply.Data) > 0, err
	case answer.status != http.StatusNotFound: // such as 403 for what the account's plan lacks
		r.report.add(Finding{}, Noted, fmt.Sprintf("Svix answered %d when asked about %s: check yourself that nothing uses that", answer.status, x.name))
	case !answer.explained:
		r.lacking.Store(x, true)
	}
	return false, nil
}

// extrasOf returns why the endpoint at a path would not behave as it did.
func (r *run) extrasOf(ctx context.Context, path string) (holds []string, err error) {
	for _, x := range endpointExtras {
		if used, err := r.uses(ctx, path, x); err != nil {
			return nil, err
		} else if used {
			holds = append(holds, fmt.Sprintf("it has %s, which cannot be copied: %s", x.name, x.remedy))
		}
	}
	return holds, nil
}

func (r *run) findDestinations(ctx context.Context, a *application) error {
	used, err := r.uses(ctx, a.path(), destinations)
	if used {
		r.report.add(Finding{Tenant: a.ID}, LeftOut, fmt.Sprintf("it has %s: %s", destinations.name, destinations.remedy))
	}
	return err
}

func (r *run) findAccountExtras(ctx context.Context) error {
	for _, x := range accountExtras {
		if used, err := r.uses(ctx, "", x); err != nil {
			return err
		} else if used {
			r.report.add(Finding{}, Noted, fmt.Sprintf("the account has %s, which are not copied: %s", x.name, x.remedy))
		}
	}
	return nil
}
