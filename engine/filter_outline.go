package engine

import (
	"iter"
	"slices"
	"strings"
)

const (
	fewMembers      = 32 // are searched without a hash table
	maxKeptOutlines = 32

	priceSkippedByte Work = 2
	priceSkippedText Work = 8
	priceMember      Work = 20
	// unpaidSkipping is how far skipping may run ahead of its payment, which is too slow to make for each byte.
	unpaidSkipping Work = 256
)

// dataSpan is where a value lies in a message's data.
type dataSpan struct{ from, to int32 }

func (s dataSpan) length() int { return int(s.to - s.from) }

type dataMember struct {
	name  string
	value dataSpan
}

// dataOutline is one level of a list or an object, with the values unread. Publishing has
// validated the data, so this only looks for commas, which is several times as fast as a decoder.
type dataOutline struct {
	items   []dataSpan
	members []dataMember
	byName  map[string]int32
	price   Work
}

func (r *filterRun) outline(span dataSpan) dataOutline {
	r.charge(priceContainer)
	if span.length() < largeValue {
		return r.split(span)
	}
	in := r.input
	in.mutex.Lock()
	outline, known := in.outlines[span]
	in.mutex.Unlock()
	if known {
		r.count(outline.price)
		return outline
	}
	before := r.limit
	outline = r.split(span)
	outline.price = before - r.limit

	in.mutex.Lock()
	defer in.mutex.Unlock()
	if len(in.outlines) < maxKeptOutlines && in.kept+outline.price <= MaxFilterWork/4 {
		if in.outlines == nil {
			in.outlines = map[dataSpan]dataOutline{}
		}
		in.outlines[span] = outline
		in.kept += outline.price
	}
	return outline
}

func (r *filterRun) split(span dataSpan) (outline dataOutline) {
	if r.input.data[span.from] == '[' {
		for _, item := range r.parts(span) {
			r.charge(priceItem)
			outline.items = append(outline.items, item)
		}
		return outline
	}
	members := make([]dataMember, 0, fewMembers) // on the stack
	for name, value := range r.parts(span) {
		r.charge(priceItem)
		if i := r.indexOf(members, outline.byName, name); i >= 0 {
			members[i].value = value
			continue
		}
		if members = append(members, dataMember{name, value}); len(members) <= fewMembers {
			continue
		}
		if outline.byName == nil {
			outline.byName = map[string]int32{}
		}
		for i := len(outline.byName); i < len(members); i++ {
			r.charge(2 * priceEntry)
			outline.byName[members[i].name] = int32(i)
		}
	}
	outline.members = slices.Concat(members)
	return outline
}

// parts yields the members of an object, or the items of a list without names.
func (r *filterRun) parts(span dataSpan) iter.Seq2[string, dataSpan] {
	return func(yield func(string, dataSpan) bool) {
		r.charge(priceOfScan(span.length()))
		data := r.input.data[:span.to-1]
		from := int(span.from) + 1
		if r.trim(from, len(data)).length() == 0 {
			return
		}
		for from <= len(data) {
			var name string
			if data[span.from] == '{' {
				r.charge(priceMember)
				colon := r.skipTo(data, from, ':')
				requireJSON(colon < len(data))
				quoted := r.trim(from, colon)
				name, from = r.unquote(data[quoted.from:quoted.to]), colon+1
			}
			to := r.skipTo(data, from, ',')
			if !yield(name, r.trim(from, to)) {
				return
			}
			from = to + 1
		}
	}
}

// indexOf gives -1 if no member has that name.
func (r *filterRun) indexOf(members []dataMember, byName map[string]int32, name string) int {
	if byName == nil {
		r.charge((2 + priceOfScan(len(name))/2) * Work(len(members)))
		return slices.IndexFunc(members, func(m dataMember) bool { return m.name == name })
	}
	r.charge(priceLookup)
	if i, found := byName[name]; found {
		return int(i)
	}
	return -1
}

// skipTo finds the next separator that is outside texts and brackets, or else the end.
func (r *filterRun) skipTo(data string, at int, separator byte) int {
	var depth int
	var unpaid Work
	for ; at < len(data) && (depth != 0 || data[at] != separator); at++ {
		switch data[at] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			at = r.skipText(data, at)
			unpaid += priceSkippedText
		}
		if unpaid += priceSkippedByte; unpaid >= unpaidSkipping {
			r.charge(unpaid)
			unpaid = 0
		}
	}
	r.charge(unpaid)
	requireJSON(depth == 0)
	return at
}

// skipText goes from an opening quote to the closing one.
func (r *filterRun) skipText(data string, at int) int {
	for {
		ahead := strings.IndexByte(data[at+1:], '"')
		requireJSON(ahead >= 0)
		at += 1 + ahead
		escaped := false
		for i := at - 1; data[i] == '\\'; i-- {
			r.charge(priceStep)
			escaped = !escaped
		}
		if !escaped {
			return at
		}
	}
}

// trim leaves out the white space around a value.
func (r *filterRun) trim(from, to int) dataSpan {
	data := r.input.data
	for ; from < to && data[from] <= ' '; from++ {
		r.charge(priceSkippedByte)
	}
	for ; from < to && data[to-1] <= ' '; to-- {
		r.charge(priceSkippedByte)
	}
	return dataSpan{int32(from), int32(to)}
}
