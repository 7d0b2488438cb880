package engine

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

const (
	// maxFilterRegexSize bounds a compiled regular expression, in instructions.
	maxFilterRegexSize = 1000

	pricePatternByte  Work = 400
	priceUnicodeClass      = 150 * WorkMicrosecond
	priceFoldedRune   Work = 40
	priceInstruction  Work = 120
	priceThread       Work = 8  // an instruction that is reached at one place in the text
	priceLargeClass   Work = 16 // a search of more than a few ranges
)

var (
	errRegexSize = fmt.Errorf("the regular expression is too large: it compiles to more than %d instructions", maxFilterRegexSize)

	ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z]*i`)
	rangeEnd    = regexp.MustCompile(`-(?:\\x\{([[:xdigit:]]+)|[^-])`)
)

// filterRegex is a regular expression as Go compiles it. We run it ourselves, to pay for the work that a
// text really takes: Go's matcher cannot be stopped, and its worst case would refuse most large texts.
type filterRegex struct {
	program  *syntax.Prog
	prefix   string // what every match starts with
	anchored bool
}

func (p *filterPlanner) planMatch(at filterPlace, pattern ast.Expr) binaryOperation {
	var constant *filterRegex
	if text, isLiteral := pattern.AsLiteral().(types.String); isLiteral {
		var err error
		if constant, err = compileFilterRegex(string(text), &p.meter); err != nil {
			p.refuse(pattern, err.Error())
			return nil
		}
		p.hold(constant.size())
	}
	return func(r *filterRun, left, right ref.Val) (ref.Val, *filterFault) {
		text, isText := plain(left).(types.String)
		pattern, isPattern := plain(right).(types.String)
		if !isText || !isPattern {
			return r.fail(at, reasonWrongType)
		}
		regex := constant
		if regex == nil {
			if regex = r.regex(pattern); regex == nil {
				return r.fail(at, "a text is not a regular expression, or too large a one")
			}
		}
		return types.Bool(regex.matches(string(text), &r.meter, &r.threads)), nil
	}
}

// regex compiles a pattern that the filter has computed, once. It gives nil for a faulty one.
func (r *filterRun) regex(pattern types.String) *filterRegex {
	r.charge(priceLookup + priceOfScan(len(pattern)))
	regex, known := r.regexes[pattern]
	if !known {
		if regex, _ = compileFilterRegex(string(pattern), &r.meter); r.regexes == nil {
			r.regexes = map[types.String]*filterRegex{}
		}
		r.regexes[pattern] = regex
	}
	return regex
}

func compileFilterRegex(pattern string, m *meter) (*filterRegex, error) {
	length := Work(len(pattern))
	m.charge(pricePatternByte*(2+length) + length*length) // the parser is quadratic at worst, as in "[[:[[:"
	m.charge(priceOfClasses(pattern))
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	// Simplifying may still make it smaller, so the exact size decides near the limit.
	size := regexSize(tree)
	if size > 10*maxFilterRegexSize {
		return nil, errRegexSize
	}
	m.charge(priceInstruction * Work(size))
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if len(program.Inst) > maxFilterRegexSize {
		return nil, errRegexSize
	}
	regex := &filterRegex{program: program, anchored: program.StartCond()&syntax.EmptyBeginText != 0}
	regex.prefix, _ = program.Prefix()
	for i := range program.Inst {
		unfold(&program.Inst[i])
	}
	return regex, nil
}

// priceOfClasses is for what is slow to parse: Unicode's tables, and ranges that ignore case, which are folded rune by rune.
func priceOfClasses(pattern string) Work {
	price := priceUnicodeClass * Work(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`))
	if !ignoresCase.MatchString(pattern) {
		return price
	}
	const lastFolded, lastShortEscape = 0x1f000, 0o777
	price = 2*price + 3*pricePatternByte*Work(len(pattern))
	for _, end := range rangeEnd.FindAllStringSubmatch(pattern, -1) {
		last, _ := utf8.DecodeRuneInString(end[0][1:])
		if code, err := strconv.ParseInt(end[1], 16, 32); err == nil {
			last = rune(code)
		} else if last == '\\' {
			last = lastShortEscape
		}
		price += priceFoldedRune * Work(min(last, lastFolded))
	}
	return price
}

// regexSize is an upper bound on instructions. The parser keeps the product of nested counts within 1,000.
func regexSize(tree *syntax.Regexp) int {
	size := 2
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += regexSize(sub) + 1
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(tree.Min, tree.Max, 1)
	}
	return size
}

// unfold lists the cases of a letter, which matching would otherwise look up at each step.
func unfold(inst *syntax.Inst) {
	if inst.Op != syntax.InstRune || len(inst.Rune) != 1 {
		return
	}
	first := inst.Rune[0]
	ranges := []rune{first, first}
	for other := unicode.SimpleFold(first); other != first && syntax.Flags(inst.Arg)&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	slices.Sort(ranges)
	inst.Rune = ranges
}

func (x *filterRegex) size() int {
	size := stepSize + int(unsafe.Sizeof(syntax.Inst{}))*cap(x.program.Inst)
	seen := map[*rune]bool{}
	for _, inst := range x.program.Inst {
		if len(inst.Rune) > 0 && !seen[&inst.Rune[0]] {
			seen[&inst.Rune[0]] = true
			size += int(unsafe.Sizeof(syntax.Regexp{})) + 4*cap(inst.Rune) // a short class lies in a node of the parser's, and keeps it
		}
	}
	return size
}

// regexThreads is the memory for matching, which an evaluation uses again.
type regexThreads struct {
	pending, spare []uint32 // the instructions to follow at this place, and room for those of the next
	reached        []uint32 // for each instruction, the last round that reached it
	round          uint32
}

// matches follows all ways through the program at once, a rune at a time. It pays after each rune, which takes microseconds at most.
func (x *filterRegex) matches(text string, m *meter, t *regexThreads) bool {
	m.charge(2 * priceCall)
	if size := len(x.program.Inst); len(t.reached) < size {
		m.charge(priceContainer + 4*Work(size))
		t.reached = make([]uint32, size)
	}
	t.pending = t.pending[:0]
	before := rune(-1)
	for at := 0; ; {
		if len(t.pending) == 0 && x.anchored && at > 0 {
			return false
		}
		if len(t.pending) == 0 && x.prefix != "" {
			ahead := x.findStart(text[at:], m)
			if ahead < 0 {
				return false
			}
			at += ahead // a match starts with a rune, so what comes before it does not matter
		}
		next, width := utf8.DecodeRuneInString(text[at:])
		if width == 0 {
			next = -1
		}
		if at == 0 || !x.anchored {
			t.pending = append(t.pending, uint32(x.program.Start))
		}
		matched, price := t.advance(x.program, before, next)
		if m.charge(2*priceStep + price); matched || width == 0 {
			return matched
		}
		at, before = at+width, next
	}
}

// findStart searches a piece at a time, so that it pays for little more than it reads.
func (x *filterRegex) findStart(text string, m *meter) int {
	const piece, longestStart = 1024, 32
	start := x.prefix[:min(len(x.prefix), longestStart)]
	for from := 0; from < len(text); from += piece {
		part := text[from:min(from+piece+len(start), len(text))]
		if ahead := strings.Index(part, start); ahead >= 0 {
			m.charge(priceStep + 2*Work(ahead))
			return from + ahead
		}
		m.charge(2 * Work(len(part)))
	}
	return -1
}

// advance takes the pending instructions over one rune.
func (t *regexThreads) advance(program *syntax.Prog, before, next rune) (matched bool, price Work) {
	t.round++
	pending, taken := t.pending, t.spare[:0]
	for i := 0; i < len(pending); i++ {
		price += priceThread
		at := pending[i]
		if t.reached[at] == t.round {
			continue
		}
		t.reached[at] = t.round
		switch inst := &program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return true, price
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if price += priceThread; syntax.EmptyOp(inst.Arg)&^syntax.EmptyOpContext(before, next) == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if len(inst.Rune) > 8 {
				price += priceLargeClass
			}
			if takes(inst, next) {
				taken = append(taken, inst.Out)
			}
		}
	}
	t.pending, t.spare = taken, pending
	return false, price
}

func takes(inst *syntax.Inst, next rune) bool {
	if len(inst.Rune) == 1 {
		return inst.Rune[0] == next
	}
	return inst.MatchRune(next)
}
