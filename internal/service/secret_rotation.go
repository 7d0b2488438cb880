package service

import (
	"cmp"
	"context"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

const (
	defaultOverlap = api.Duration(24 * time.Hour)
	maxOverlap     = api.Duration(365 * 24 * time.Hour)
)

// RotateSecret gives an endpoint a new signing secret, beside which the old one signs for the overlap.
func (c *Call) RotateSecret(ctx context.Context, id engine.EndpointID, request api.RotateRequest) (*api.RotatedSecret, error) {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return nil, err
	}
	overlap := convert.ValueOr(request.Overlap, defaultOverlap)
	if overlap < 0 || overlap > maxOverlap {
		return nil, input.Invalid("overlap", "use a duration from 0s to %s", maxOverlap)
	}
	rotated := api.RotatedSecret{Secret: convert.ValueOr(request.Secret, string(newSecret(catalog.CallOf(ctx))))}
	_, err = c.service.store.Control.UpdateEndpoint(ctx, c.tenant, id, func(e *engine.Endpoint) (control.Resumption, error) {
		if e.LegacySignature != nil && request.Overlap == nil {
			return control.Resumption{}, input.Invalid("overlap", "choose one, because %s holds one signature, which the old secret makes until the overlap ends: "+
				`"0s" if the receiver takes the new secret now, or a duration such as "24h" if it accepts both until then`, e.LegacySignature.Header)
		}
		previous := *e
		e.Rotate(engine.Secret(rotated.Secret), time.Duration(overlap), time.Now())
		rotated.PublicKey = e.PublicKey()
		return control.Resumption{}, cmp.Or(e.ValidateChange(&previous), e.Validate())
	})
	if err != nil {
		return nil, err
	}
	return &rotated, nil
}

func newSecret(call catalog.Call) engine.Secret {
	return engine.NewSecret(call.Random("signing secret"))
}

// changeScheme keeps a secret that the receiver knows from becoming a private key, and a private key from becoming shared.
func changeScheme(fields *api.EndpointFields, e *engine.Endpoint, call catalog.Call) error {
	scheme := engine.SignatureScheme(convert.ValueOr(fields.Signature, api.SignatureHMAC))
	switch secret := convert.ValueOr(fields.Secret, api.Mask); {
	case scheme == e.Signature:
	case secret == api.Mask:
		fields.Secret = new(string(newSecret(call)))
	case scheme == engine.Ed25519 && e.HasSecret(engine.Secret(secret)):
		return input.Invalid("secret", "the receiver knows this one, so it cannot be a private key: leave it out to have a new one made")
	}
	return nil
}
