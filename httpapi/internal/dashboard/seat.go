package dashboard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/hookline/hookline/api"
)

// seat lets one browser hold several sessions. The first has the main seat, which is empty. Any other has its
// seat's name after Root in every address, and cookies for that path alone. The name is no secret and grants nothing.
//
// Pages know nothing of seats: they see and write addresses as in the main one.
type seat string

const (
	mainSeat seat = ""

	tabSeats   = "tab"
	frameSeats = "frame"
)

var (
	seatInPath = regexp.MustCompile(`^` + Root + `/((?:` + tabSeats + `|` + frameSeats + `)-[0-9a-f]{12})(?:[/?#]|$)`)
	// linkInPage cannot match users' text, in which html/template has escaped each quote.
	linkInPage = regexp.MustCompile(`\s(?:href|action|formaction)="` + Root + `(?:/assets/|[/?#"])`)
)

// newSeat gives each tenant one seat of a kind, so that opening link after link piles up no cookies.
func newSeat(kind string, tenant api.Tenant) seat {
	return seat(fmt.Sprintf("%s-%.6x", kind, sha256.Sum256([]byte(tenant))))
}

type seatKey struct{}

func seatOf(r *http.Request) seat {
	s, _ := r.Context().Value(seatKey{}).(seat)
	return s
}

func seated(r *http.Request, s seat) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), seatKey{}, s))
}

// cutSeat returns the seat that an address names, and the same address in the main seat.
func cutSeat(link string) (seat, string) {
	match := seatInPath.FindStringSubmatch(link)
	if match == nil {
		return mainSeat, link
	}
	s := seat(match[1])
	return s, Root + strings.TrimPrefix(link, s.root())
}

// withSeats moves the seat from a request's path to its context.
func withSeats(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s, path := cutSeat(r.URL.EscapedPath()); s != mainSeat {
			address := *r.URL
			setPath(&address, strings.TrimSuffix(path, "/"))
			r = seated(r, s)
			r.URL = &address
		}
		next.ServeHTTP(w, r)
	})
}

func (s seat) framed() bool { return strings.HasPrefix(string(s), frameSeats) }

func (s seat) root() string { return strings.TrimSuffix(Root+"/"+string(s), "/") }

// cookieName differs by seat, because the browser sends the main seat's cookies to all.
func (s seat) cookieName(name string) string { return strings.TrimSuffix(name+"_"+string(s), "_") }

// link moves an address of the dashboard into the seat.
func (s seat) link(address string) string {
	_, address = cutSeat(address)
	return s.root() + strings.TrimPrefix(address, Root)
}

// relink moves a page's links and forms into the seat. Assets stay, to be cached once.
func (s seat) relink(html []byte) []byte {
	if s == mainSeat {
		return html
	}
	return linkInPage.ReplaceAllFunc(html, func(start []byte) []byte {
		if strings.HasSuffix(string(start), "/assets/") {
			return start
		}
		return []byte(strings.Replace(string(start), Root, s.root(), 1))
	})
}

// seatFor chooses where a portal link's session goes, so that it displaces nobody but its own tenant.
func (v *visit) seatFor(ticket Ticket) seat {
	if v.inFrame() {
		return newSeat(frameSeats, ticket.Tenant)
	}
	if held, found := readCookie[Ticket](v.cookies, seated(v.r, mainSeat), sessionCookie); found && held.Tenant != ticket.Tenant {
		return newSeat(tabSeats, ticket.Tenant)
	}
	return mainSeat
}

func (v *visit) inFrame() bool {
	return seatOf(v.r).framed() || strings.HasSuffix(v.r.Header.Get("Sec-Fetch-Dest"), "frame")
}
