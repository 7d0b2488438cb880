package fair

import (
	"container/heap"
	"container/list"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
)

// ErrBusy means that there was no room, and no more time or place to wait for it.
var ErrBusy = errors.New("there is no room")

// Rule says how one resource is shared.
type Rule struct {
	// Capacity, unless zero, is what all tenants may hold together. The request that
	// reaches a bound may also pass it, so that the largest gets in too.
	Capacity int64
	// Reserve is the part of that which is kept for tenants that hold less than a sixteenth of it.
	Reserve int64
	// Greed is how many times what is free a tenant may hold: alone it gets a half with 1, three quarters with 3. Zero is 1.
	Greed int64
	// PerTenant, unless zero, is a further bound on what one tenant holds.
	PerTenant int64
	// MaxWaiting, unless zero, bounds the requests of one tenant that wait.
	MaxWaiting int
	// MaxWait, unless zero, bounds the time for which one waits.
	MaxWait time.Duration
}

// Share is one resource. It is safe for concurrent use.
type Share struct {
	mu       sync.Mutex
	rule     Rule
	held     int64
	accounts map[engine.Tenant]*account
	waiting  line
	turns    uint64
}

// account exists while its tenant holds or waits.
type account struct {
	tenant   engine.Tenant
	held     int64
	requests list.List // of *request
	// turn orders those who hold the same, and index is the place in the line.
	turn  uint64
	index int
}

type request struct {
	weight  int64
	granted func()
	// place is nil once it has left the line.
	place *list.Element
}

// New returns a share of which nothing is held.
func New(rule Rule) *Share {
	s := &Share{accounts: map[engine.Tenant]*account{}}
	s.SetRule(rule)
	return s
}

// SetRule applies to what is granted from now on, to those who wait as well.
func (s *Share) SetRule(rule Rule) {
	rule.Greed = max(1, rule.Greed)
	if rule.Capacity == 0 {
		rule.Capacity = math.MaxInt64 / rule.Greed
	}
	s.mu.Lock()
	s.rule = rule
	s.mu.Unlock()
	s.Release("", 0)
}

// TryAcquire is Acquire without waiting.
func (s *Share) TryAcquire(tenant engine.Tenant, weight int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.account(tenant)
	defer s.settle(a)
	return s.take(a, weight)
}

// Ask is Acquire for a caller that cannot block, and waits without bounds. Unless it returns
// true, granted is called later, from another's Release. That must not block either.
func (s *Share) Ask(tenant engine.Tenant, weight int64, granted func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.account(tenant)
	defer s.settle(a)
	if s.take(a, weight) {
		return true
	}
	a.enqueue(weight, granted)
	return false
}

// Acquire returns once the tenant holds weight more, which it must then Release. The error is ErrBusy, or that of ctx.
func (s *Share) Acquire(ctx context.Context, tenant engine.Tenant, weight int64) error {
	s.mu.Lock()
	a := s.account(tenant)
	if s.take(a, weight) {
		s.settle(a)
		s.mu.Unlock()
		return nil
	}
	if s.rule.MaxWaiting > 0 && a.requests.Len() >= s.rule.MaxWaiting {
		s.mu.Unlock()
		return ErrBusy
	}
	granted := make(chan struct{})
	r := a.enqueue(weight, func() { close(granted) })
	s.settle(a)
	maxWait := s.rule.MaxWait
	s.mu.Unlock()

	if maxWait > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, maxWait, ErrBusy)
		defer cancel()
	}
	select {
	case <-granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.place == nil {
		return nil
	}
	a.requests.Remove(r.place)
	s.settle(a)
	return context.Cause(ctx)
}

// Release gives back some or all of what the tenant holds.
func (s *Share) Release(tenant engine.Tenant, weight int64) {
	for _, r := range s.handOut(tenant, weight) {
		r.granted()
	}
}

func (s *Share) handOut(tenant engine.Tenant, released int64) (served []*request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.account(tenant)
	s.charge(a, -released)
	s.settle(a)
	// If the first in line holds too much, so do all behind it.
	for len(s.waiting) > 0 && s.admits(s.waiting[0]) {
		a := s.waiting[0]
		r := a.requests.Remove(a.requests.Front()).(*request)
		s.charge(a, r.weight)
		s.turns++
		a.turn, r.place, served = s.turns, nil, append(served, r)
		s.settle(a)
	}
	return served
}

// Held returns what all tenants hold together.
func (s *Share) Held() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held
}

func (a *account) enqueue(weight int64, granted func()) *request {
	r := &request{weight: weight, granted: granted}
	r.place = a.requests.PushBack(r)
	return r
}

func (s *Share) account(tenant engine.Tenant) *account {
	a := s.accounts[tenant]
	if a == nil {
		a = &account{tenant: tenant, index: -1}
		s.accounts[tenant] = a
	}
	return a
}

func (s *Share) admits(a *account) bool {
	const reserveShares = 16
	free := s.rule.Capacity - s.held
	if s.rule.PerTenant > 0 && a.held >= s.rule.PerTenant {
		return false
	}
	return a.held < s.rule.Greed*(free-s.rule.Reserve) || (free > 0 && a.held*reserveShares < s.rule.Reserve)
}

func (s *Share) take(a *account, weight int64) bool {
	if a.requests.Len() > 0 || !s.admits(a) {
		return false
	}
	s.charge(a, weight)
	return true
}

func (s *Share) charge(a *account, weight int64) {
	a.held += weight
	s.held += weight
}

// settle puts an account that has changed in its place in the line, or forgets it.
func (s *Share) settle(a *account) {
	switch waits := a.requests.Len() > 0; {
	case waits && a.index >= 0:
		heap.Fix(&s.waiting, a.index)
	case waits:
		s.turns++
		a.turn = s.turns
		heap.Push(&s.waiting, a)
	case a.index >= 0:
		heap.Remove(&s.waiting, a.index)
	}
	if a.index < 0 && a.held == 0 {
		delete(s.accounts, a.tenant)
	}
}

// line is a heap of the accounts that wait.
type line []*account

func (l line) Len() int { return len(l) }

func (l line) Less(i, j int) bool {
	return l[i].held < l[j].held || (l[i].held == l[j].held && l[i].turn < l[j].turn)
}

func (l line) Swap(i, j int) {
	l[i], l[j] = l[j], l[i]
	l[i].index, l[j].index = i, j
}

func (l *line) Push(item any) {
	a := item.(*account)
	a.index = len(*l)
	*l = append(*l, a)
}

func (l *line) Pop() any {
	last := len(*l) - 1
	a := (*l)[last]
	a.index, (*l)[last], *l = -1, nil, (*l)[:last]
	return a
}
