package httpapi

import (
	"cmp"
	"context"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

const (
	defaultOverlap = api.Duration(24 * time.Hour)
	maxOverlap     = api.Duration(365 * 24 * time.Hour)
)

func (a *server) rotateSecret(ctx context.Context, in *param.Item, body *api.RotateRequest) (*reply[api.RotatedSecret], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	overlap := valueOr(body.Overlap, defaultOverlap)
	if overlap < 0 || overlap > maxOverlap {
		return nil, input.Invalid("overlap", "use a duration from 0s to %s", maxOverlap)
	}
	rotated := api.RotatedSecret{Secret: valueOr(body.Secret, string(newSecret(catalog.CallOf(ctx))))}
	_, err = a.Store.Control.UpdateEndpoint(ctx, in.Tenant, id, func(e *engine.Endpoint) (control.Resumption, error) {
		if e.LegacySignature != nil && body.Overlap == nil {
			return control.Resumption{}, input.Invalid("overlap", "choose one, because %s holds one signature, which the old secret makes until the overlap ends: "+
				`"0s" if the receiver takes the new secret now, or a duration such as "24h" if it accepts both until then`, e.LegacySignature.Header)
		}
		previous := *e
		e.Rotate(engine.Secret(rotated.Secret), time.Duration(overlap), time.Now())
		rotated.PublicKey = e.PublicKey()
		return control.Resumption{}, cmp.Or(e.ValidateChange(&previous), e.Validate())
	})
	return replyWith(rotated), err
}

func newSecret(call catalog.Call) engine.Secret {
	return engine.NewSecret(call.Random("signing secret"))
}

// changeScheme keeps a secret that the receiver knows from becoming a private key, and a private key from becoming shared.
func changeScheme(fields *api.EndpointFields, e *engine.Endpoint, call catalog.Call) error {
	scheme := engine.SignatureScheme(valueOr(fields.Signature, api.SignatureHMAC))
	switch secret := valueOr(fields.Secret, api.Mask); {
	case scheme == e.Signature:
	case secret == api.Mask:
		fields.Secret = new(string(newSecret(call)))
	case scheme == engine.Ed25519 && e.HasSecret(engine.Secret(secret)):
		return input.Invalid("secret", "the receiver knows this one, so it cannot be a private key: leave it out to have a new one made")
	}
	return nil
}
