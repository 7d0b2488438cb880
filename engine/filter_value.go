package engine

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

func newFilterList(items []ref.Val) traits.Lister {
	return types.NewRefValList(types.DefaultTypeAdapter, items)
}

// constantList is a list of literals that are all of one type, in which "in" finds a value of that type at once.
type constantList struct {
	traits.Lister
	of  ref.Type
	set map[ref.Val]bool
}

func newConstantList(list traits.Lister) traits.Lister {
	const fewItems = 8
	length, itemAt, _ := itemsOf(list)
	if length <= fewItems || itemAt(0).Type() == types.BytesType {
		return list
	}
	c := &constantList{list, itemAt(0).Type(), map[ref.Val]bool{}}
	for i := range length {
		if itemAt(i).Type() != c.of {
			return list
		}
		c.set[itemAt(i)] = true
	}
	return c
}

// orderedMap is a map whose keys are walked in the order in which they were written, so that a loop always does the same work.
type orderedMap interface {
	ref.Val
	length() int
	keyAt(i int) ref.Val
	// find gives nil if there is no such key. With presence set, it need not read the value.
	find(key ref.Val, presence bool) ref.Val
}

// builtMap is the value of a map literal.
type builtMap struct {
	traits.Mapper
	keys []ref.Val
}

// newMap takes keys and values in turn. A nil value removes its key.
func (r *filterRun) newMap(parts []ref.Val) *builtMap {
	r.charge(4 * priceContainer)
	m, entries := &builtMap{}, map[ref.Val]ref.Val{}
	for entry := range slices.Chunk(parts, 2) {
		key, value := plain(entry[0]), entry[1]
		r.charge(priceEntry + 3*priceOfScan(textLength(key)))
		switch _, repeated := entries[key]; {
		case value != nil:
			if entries[key] = value; !repeated {
				m.keys = append(m.keys, key)
			}
		case repeated:
			r.charge((priceStep + priceOfScan(textLength(key))) * Work(len(m.keys)))
			delete(entries, key)
			m.keys = slices.DeleteFunc(m.keys, func(other ref.Val) bool { return other == key })
		}
	}
	m.Mapper = types.NewRefValMap(types.DefaultTypeAdapter, entries)
	return m
}

func (m *builtMap) IsZeroValue() bool   { return len(m.keys) == 0 }
func (m *builtMap) length() int         { return len(m.keys) }
func (m *builtMap) keyAt(i int) ref.Val { return m.keys[i] }

func (m *builtMap) find(key ref.Val, _ bool) ref.Val {
	if value, found := m.Find(key); found {
		return value
	}
	return nil
}

// itemsOf gives what a macro walks: the items of a list, or the keys of a map.
func itemsOf(value ref.Val) (length int, itemAt func(int) ref.Val, iterable bool) {
	switch container := plain(value).(type) {
	case orderedMap:
		return container.length(), container.keyAt, true
	case traits.Lister:
		return int(container.Size().(types.Int)), func(i int) ref.Val { return container.Get(types.Int(i)) }, true
	}
	return 0, nil, false
}

func textLength(value ref.Val) int {
	switch text := value.(type) {
	case types.String:
		return len(text)
	case types.Bytes:
		return len(text)
	}
	return 0
}

// lookup gives neither a value nor a fault for what is absent, unless the kind is lookupValue.
func (r *filterRun) lookup(missing *filterFault, container, key ref.Val, kind lookupKind) (ref.Val, *filterFault) {
	at := missing.at
	switch key.(type) {
	case types.String, types.Int, types.Uint, types.Double, types.Bool:
	default:
		return r.fail(at, reasonWrongType)
	}
	r.charge(priceLookup + priceOfScan(textLength(key)))
	switch container := container.(type) {
	case orderedMap:
		if value := container.find(key, kind == lookupPresence); value != nil {
			return value, nil
		}
	case traits.Lister:
		if key.Type() == types.StringType {
			return nil, missing
		}
		index, err := types.GetOrError(key)
		switch {
		case err != nil:
			return r.result(at, types.WrapErr(err))
		case index >= 0 && types.Int(index) < container.Size().(types.Int):
			return container.Get(types.Int(index)), nil
		case kind == lookupValue:
			return r.fail(at, reasonNoItem)
		}
	}
	if kind == lookupValue {
		return nil, missing
	}
	return nil, nil
}

// equal pays as it goes: values share their parts, so one can be far larger than the work that built it.
func (r *filterRun) equal(left, right ref.Val) bool {
	left, right = plain(left), plain(right)
	r.charge(2*priceStep + priceOfScan(min(textLength(left), textLength(right))))
	switch left := left.(type) {
	case types.String, types.Int, types.Double, types.Bool:
	case *types.Optional:
		if right, isOptional := right.(*types.Optional); isOptional && left.HasValue() && right.HasValue() {
			return r.equal(left.GetValue(), right.GetValue())
		}
	case orderedMap:
		return r.equalMaps(left, right)
	case traits.Lister:
		return r.equalLists(left, right)
	}
	return types.Equal(left, right) == types.True
}

func (r *filterRun) equalLists(left traits.Lister, other ref.Val) bool {
	r.charge(priceLookup)
	right, isList := other.(traits.Lister)
	if !isList || left.Size() != right.Size() {
		return false
	}
	for i := range left.Size().(types.Int) {
		r.charge(priceLookup)
		if !r.equal(left.Get(i), right.Get(i)) {
			return false
		}
	}
	return true
}

func (r *filterRun) equalMaps(left orderedMap, other ref.Val) bool {
	right, isMap := other.(orderedMap)
	if !isMap || left.length() != right.length() {
		return false
	}
	for i := range left.length() {
		key := left.keyAt(i)
		r.charge(2 * (priceLookup + priceOfScan(textLength(key))))
		mine, theirs := left.find(key, false), right.find(key, false)
		if mine == nil || theirs == nil || !r.equal(mine, theirs) {
			return false
		}
	}
	return true
}

// contains is the operator "in".
func (r *filterRun) contains(at filterPlace, container, wanted ref.Val) (ref.Val, *filterFault) {
	r.charge(priceLookup + priceOfScan(textLength(wanted)))
	if list, isConstant := container.(*constantList); isConstant && wanted.Type() == list.of {
		return types.Bool(list.set[wanted]), nil
	}
	if object, isMap := container.(orderedMap); isMap {
		return types.Bool(object.find(wanted, true) != nil), nil
	}
	length, itemAt, isList := itemsOf(container)
	if !isList {
		return r.fail(at, reasonWrongType)
	}
	for i := range length {
		r.charge(2 * priceStep)
		if r.equal(wanted, itemAt(i)) {
			return types.True, nil
		}
	}
	return types.False, nil
}

// concatenate copies. CEL would chain the lists, and a chain that is doubled again and again costs nothing until it is read.
func (r *filterRun) concatenate(at filterPlace, first traits.Lister, other ref.Val) (ref.Val, *filterFault) {
	second, isList := other.(traits.Lister)
	if !isList {
		return r.fail(at, reasonWrongType)
	}
	length := first.Size().(types.Int) + second.Size().(types.Int)
	r.charge(priceContainer + (priceItem+priceStep)*Work(length))
	items := make([]ref.Val, 0, length)
	for _, list := range [...]traits.Lister{first, second} {
		for i := range list.Size().(types.Int) {
			items = append(items, list.Get(i))
		}
	}
	return newFilterList(items), nil
}

// unwrapAll keeps the values of a list of optionals. CEL's function would print a wrong item, however large.
func (r *filterRun) unwrapAll(at filterPlace, list ref.Val) (ref.Val, *filterFault) {
	length, itemAt, _ := itemsOf(list)
	if list.Type() != types.ListType {
		return r.fail(at, reasonWrongType)
	}
	r.charge(priceContainer + 2*priceItem*Work(length))
	var items []ref.Val
	for i := range length {
		item, fault := r.unwrapPart(at, itemAt(i))
		if fault != nil {
			return nil, fault
		}
		if item != nil {
			items = append(items, item)
		}
	}
	return newFilterList(items), nil
}

// containsText searches for the start of a long part, and pays for each comparison of the rest. Go's own search is quadratic at worst.
func (r *filterRun) containsText(text, part string) bool {
	const startLength = 32
	r.charge(2 * Work(len(text)))
	if len(part) <= startLength {
		return strings.Contains(text, part)
	}
	for len(text) >= len(part) {
		at := strings.Index(text, part[:startLength])
		if at < 0 {
			break
		}
		r.charge(priceCall + priceOfScan(len(part)))
		if strings.HasPrefix(text[at:], part) {
			return true
		}
		text = text[at+1:]
	}
	return false
}
