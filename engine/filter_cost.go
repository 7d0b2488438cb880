package engine

import (
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// bytesPerCost is how much text can be scanned in the time of one operation.
const bytesPerCost = 64

// dataCost charges for the size of a call's arguments. CEL alone counts the
// comparison of two nested values, or the size() of a long string, as about
// one step, so a loop over either could stall routing within the cost limit.
type dataCost struct{}

// CallCost returns nil to leave the price to CEL.
func (dataCost) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	var total uint64
	switch function {
	case overloads.Matches:
		return nil
	case operators.Equals, operators.NotEquals:
		// Values of different types differ at a glance.
		if args[0].Type() == args[1].Type() {
			total = weigh(args[0])
		}
	case operators.In:
		total = weigh(args[0])
		if _, isList := args[1].(traits.Lister); isList {
			total += weigh(args[1])
		}
	default:
		for _, arg := range args {
			total += weighText(arg)
		}
	}
	return new(total + 1)
}

func weighText(value ref.Val) uint64 {
	switch text := value.(type) {
	case types.String:
		return uint64(len(text)) / bytesPerCost
	case types.Bytes:
		return uint64(len(text)) / bytesPerCost
	}
	return 0
}

// weigh counts everything inside a value, and gives up past the cost limit.
func weigh(value ref.Val) uint64 {
	if optional, ok := value.(*types.Optional); ok && optional.HasValue() {
		return weigh(optional.GetValue())
	}
	container, ok := value.(traits.Iterable)
	if !ok {
		return weighText(value)
	}
	object, isObject := value.(traits.Mapper)
	var total uint64
	for items := container.Iterator(); total <= maxFilterCost && items.HasNext() == types.True; {
		item := items.Next()
		total += 1 + weigh(item)
		if isObject {
			total += weigh(object.Get(item))
		}
	}
	return total
}
