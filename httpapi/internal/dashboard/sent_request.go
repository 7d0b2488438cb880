package dashboard

import (
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

func loadSentRequest(v *visit) (*api.SentRequest, error) {
	attempt, _ := strconv.Atoi(v.input("attempt")) // zero is the last
	sent, err := v.rest.GetSentRequest(v.asVisitor, v.tenant, v.endpointID(), api.DeliveryID(v.r.PathValue("delivery")), attempt)
	if status := statusOf(err); status == http.StatusNotFound || status == http.StatusUnprocessableEntity {
		return nil, refusal(http.StatusNotFound, "There is no such request. Its message may have been erased, or be older than messages are kept for.")
	}
	return sent, err
}

func showSentRequest(v *visit) error {
	sent, err := loadSentRequest(v)
	if err != nil {
		return err
	}
	if !v.isStaff() { // its name is the product's
		sent.Headers = slices.DeleteFunc(sent.Headers, func(h api.Header) bool { return h.Name == engine.ReplayHeader })
	}
	return v.render(screen{Template: "sent_request", Title: "Request · " + sent.MessageID.String(), Section: messagesSection}, struct {
		*api.SentRequest
		MessageURL, Download, Shown string
	}{
		sent, messageURL(&endpoint{Tenant: v.tenant, ID: v.endpointID()}, sent.MessageID),
		v.r.URL.EscapedPath() + "/body?attempt=" + strconv.Itoa(sent.Attempt), cut([]byte(sent.Body), maxShownPayload),
	})
}

func downloadSentBody(v *visit) error {
	sent, err := loadSentRequest(v)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/json")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+sent.MessageID.String()+`.body.json"`)
	_, _ = io.WriteString(v.w, sent.Body) // the visitor may have left
	return nil
}
