package traffic

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
)

const (
	// DataBytes is the size of a message's data, without padding.
	DataBytes = 1024

	paddingByte = 'x'
	dataPrefix  = `{"ref":"`
	// A reference is the stream's number and the message's. The base gives them all one width.
	referenceBase     = 1_000_000_000_000
	referenceDigits   = 13
	messagesPerStream = 1_000_000_000
	tailBytes         = DataBytes - len(dataPrefix) - referenceDigits
)

// tails are the rest of the data: an object of some 30 members with random values.
// There are enough that compressing neighbouring messages together gains only their keys.
var tails = makeTails(1021)

func makeTails(count int) [][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	made := make([][]byte, count)
	for i := range made {
		tail := []byte(`"`)
		for field := 0; len(tail) < tailBytes-100; field++ {
			tail = fmt.Appendf(tail, `,"item_%d":"%016x%016x","count_%d":%d`, field, random.Uint64(), random.Uint64(), field, random.IntN(100_000))
		}
		tail = append(tail, `,"note":"`...)
		for len(tail) < tailBytes-len(`"}`) {
			tail = append(tail, byte('a'+random.IntN(26)))
		}
		made[i] = append(tail, `"}`...)
	}
	return made
}

// appendData puts the padding in the string that holds the reference.
func appendData(to []byte, stream, number, padding int) []byte {
	to = strconv.AppendInt(append(to, dataPrefix...), int64(referenceBase+stream*messagesPerStream+number), 10)
	for range padding {
		to = append(to, paddingByte)
	}
	return append(to, tails[number%len(tails)]...)
}

// readData finds the data at the end of a webhook's body. It is intact if every byte is as appendData wrote it.
func readData(body []byte) (stream, number, padding int, intact bool) {
	_, data, _ := bytes.Cut(body, []byte(`"data":`+dataPrefix))
	padding = len(data) - referenceDigits - tailBytes - len("}")
	if padding < 0 {
		return 0, 0, 0, false
	}
	reference, err := strconv.Atoi(string(data[:referenceDigits]))
	if err != nil || reference < referenceBase {
		return 0, 0, 0, false
	}
	stream, number = (reference-referenceBase)/messagesPerStream, reference%messagesPerStream
	padded, tail := data[referenceDigits:][:padding], data[referenceDigits+padding:len(data)-1]
	return stream, number, padding, bytes.Count(padded, []byte{paddingByte}) == padding && bytes.Equal(tail, tails[number%len(tails)])
}
