package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestSvixsHeadersRepeatTheStandardOnesAndAreMaskedLikeThem(t *testing.T) {
	e, now := validEndpoint(), time.Now()
	e.Rotate(engine.NewSecret([32]byte{1}), time.Hour, now)
	for _, svix := range []bool{false, true} {
		e.SvixHeaders = svix
		for _, signedAt := range []time.Time{now, {}} {
			for _, signed := range []bool{true, false} {
				request, err := (&engine.Sent{Endpoint: *e, SignedAt: signedAt}).Request(&engine.Message{Type: "a", Data: []byte("1")}, signed)
				require.NoError(t, err)
				byPrefix := map[string]map[string]string{"webhook": {}, "svix": {}}
				for _, h := range request.Headers {
					if prefix, name, _ := strings.Cut(h.Name, "-"); byPrefix[prefix] != nil {
						byPrefix[prefix][name] = h.Value
					}
				}
				require.NotEmpty(t, byPrefix["webhook"])
				if svix {
					assert.Equal(t, byPrefix["webhook"], byPrefix["svix"])
				} else {
					assert.Empty(t, byPrefix["svix"])
				}
			}
		}
	}
}

func TestNoOtherHeaderTakesTheNameOfOneOfSvixs(t *testing.T) {
	e := validEndpoint()
	e.SvixHeaders, e.Headers = true, map[string]string{"Svix-Signature": marker}
	requireRefused(t, "headers.Svix-Signature", e.Validate())
	e.Headers, e.LegacySignature = nil, &engine.LegacySignature{Header: "X-Sig", IDHeader: "svix-id"}
	requireRefused(t, "legacy_signature.id_header", e.Validate())
}
