package engine

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyThatIsSlowToParseIsSeenBefore(t *testing.T) {
	ones := func(bits uint) *big.Int {
		return new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), bits), big.NewInt(1))
	}
	for bits, long := range map[uint]bool{2048: false, 17000: true} {
		bare, err := asn1.Marshal([]*big.Int{big.NewInt(0), ones(2048), big.NewInt(65537), ones(8), ones(bits), ones(8)})
		require.NoError(t, err)
		wrapped, err := asn1.Marshal([]any{0, pkix.AlgorithmIdentifier{Algorithm: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1}}, bare})
		require.NoError(t, err)
		require.Less(t, len(wrapped), maxKeyBytes)
		assert.Equal(t, []bool{long, long}, []bool{hasLongPrimes(bare), hasLongPrimes(wrapped)})
	}
}
