package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	messagesSection = "Messages"
	// maxShownPayload is how much of a payload goes into the page; the download has all of it.
	maxShownPayload = 64 << 10
	// maxIndentedDepth keeps indentation from multiplying a payload's size.
	maxIndentedDepth = 24
	// maxPreview is how much of a payload a row of the list holds.
	maxPreview = 160
	// waterfallsPerPage bounds a message's page, which asks the API about each endpoint that it shows.
	waterfallsPerPage = 10
)

var messageFilters = []field{
	{Name: "type", Label: "Type", Control: code, Placeholder: "invoice.*"},
	{Name: "idempotency_key", Label: "Idempotency key", Control: code},
	{Name: "ordering_key", Label: "Ordering key", Control: code},
	{Name: "channel", Label: "Channel", Control: code},
	sinceField, untilField,
}

type messageView struct{ api.Message }

func (m messageView) Preview() string { return cut(m.Data, maxPreview) }
func (m messageView) Size() string    { return humanize.IBytes(uint64(len(m.Data))) }
func (m messageView) TooLong() bool   { return len(m.Data) > maxShownPayload }
func (m messageView) Payload() string { return readable(m.Data) }

// readable changes only the space between the tokens.
func readable(data []byte) string {
	var text bytes.Buffer
	if len(data) > maxShownPayload || isDeep(data) || json.Indent(&text, data, "", "  ") != nil {
		return cut(data, maxShownPayload)
	}
	return text.String()
}

func isDeep(data []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for decoder.StackDepth() <= maxIndentedDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func cut(text []byte, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:limit]), "") + "…"
}

func listMessages(v *visit) (err error) {
	var page struct {
		listing[messageView]
		Filters   []field
		Filtered  bool
		PublicURL string
	}
	page.PublicURL = v.PublicURL
	faults := fieldErrors{}
	since, until := v.period(faults)
	if len(faults) == 0 {
		filter := client.MessageFilter{
			Type: api.TypePattern(v.input("type")), IdempotencyKey: v.input("idempotency_key"), OrderingKey: v.input("ordering_key"),
			Channel: api.Channel(v.input("channel")), Since: since, Until: until,
		}
		page.listing, err = listAs(v, v.rest.ListMessages(v.tenant, filter), func(m api.Message) messageView { return messageView{m} })
		if faults.blame(err, "type", "idempotency_key", "ordering_key", "channel", "since", "until") != nil || faults[""] != "" {
			return err
		}
	}
	for _, filter := range messageFilters {
		page.Filters = append(page.Filters, filter.filled(v, faults))
		page.Filtered = page.Filtered || v.input(filter.Name) != ""
	}
	return v.render(screen{Template: "messages", Title: "Messages", Section: messagesSection, Status: faults.status()}, page)
}

func loadMessage(v *visit) (*messageView, error) {
	m, err := v.rest.GetMessage(v.asVisitor, v.tenant, api.MessageID(v.r.PathValue("message")))
	return &messageView{orZero(m)}, err
}

// journey is one delivery on its message's page.
type journey struct {
	api.Delivery
	// Endpoint has its last settings once it is Deleted, and is nil when those are gone too.
	Endpoint *endpoint
	Deleted  bool
	// Deliveries leads to those of its endpoint.
	Deliveries string
	// Request leads to what its attempts sent, unless the payload is erased or hidden.
	Request   string
	Waterfall waterfall
	Retry     *retryButton
}

func showMessage(v *visit) error {
	m, err := loadMessage(v)
	if err != nil {
		return err
	}
	page := struct {
		*messageView
		Journeys listing[journey]
		Moving   bool
	}{messageView: m}

	sortDeliveries(m.Deliveries, v.input("endpoint"))
	skip, _ := strconv.Atoi(v.cursor())
	shown, next := m.Deliveries[min(max(skip, 0), len(m.Deliveries)):], ""
	if len(shown) > waterfallsPerPage {
		shown, next = shown[:waterfallsPerPage], strconv.Itoa(max(skip, 0)+waterfallsPerPage)
	}
	page.Journeys.pager = v.pagerTo(next)
	var j journey
	for _, d := range shown {
		latest := d.EndpointID != j.EndpointID // an endpoint's deliveries are together, the latest first
		j = journey{Delivery: d, Endpoint: j.Endpoint, Deleted: j.Deleted, Waterfall: newWaterfall(d, time.Now())}
		if latest {
			j.Endpoint, err = v.rest.GetEndpoint(v.asVisitor, v.tenant, d.EndpointID)
			if j.Deleted = statusOf(err) == http.StatusNotFound; j.Deleted {
				j.Endpoint, err = v.deletedEndpoint(d.EndpointID)
			}
			if err != nil {
				return err
			}
		}
		j.Deliveries = Root + v.tenantPath() + "/endpoints/" + d.EndpointID.String() + "/deliveries"
		if !m.Erased && !v.who.NoPayloads {
			j.Request = j.Deliveries + "/" + d.ID.String() + "/request"
		}
		if latest && !j.Deleted && !m.Erased {
			j.Retry = newRetryButton(v, d)
		}
		page.Journeys.Rows = append(page.Journeys.Rows, j)
		page.Moving = page.Moving || d.Status == api.DeliveryPending
	}
	return v.render(screen{Template: "message", Title: string(m.Type) + " · " + m.ID.String(), Section: messagesSection}, page)
}

// sortDeliveries puts the endpoint that the visitor came from first, then those that the message
// has not reached. Each endpoint's deliveries stay together, the latest first.
func sortDeliveries(deliveries []api.Delivery, from string) {
	rank := map[api.EndpointID]int{}
	for _, d := range deliveries {
		if d.EndpointID.String() == from {
			rank[d.EndpointID] = -1
		} else if d.Status == api.DeliverySucceeded {
			rank[d.EndpointID] = 1
		}
	}
	slices.SortStableFunc(deliveries, func(a, b api.Delivery) int {
		return cmp.Or(rank[a.EndpointID]-rank[b.EndpointID], cmp.Compare(a.EndpointID, b.EndpointID), b.CreatedAt.Compare(a.CreatedAt))
	})
}

func downloadPayload(v *visit) error {
	m, err := loadMessage(v)
	if err != nil {
		return err
	}
	if v.who.NoPayloads {
		return refusal(http.StatusForbidden, "Your key does not show payloads.")
	}
	if m.Erased {
		return refusal(http.StatusNotFound, "This message's payload was erased.")
	}
	v.w.Header().Set("Content-Type", "application/json")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+m.ID.String()+`.json"`)
	_, _ = v.w.Write(m.Data) // the visitor may have left
	return nil
}
