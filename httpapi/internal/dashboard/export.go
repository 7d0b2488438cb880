package dashboard

import (
	"cmp"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// downloadStall is how long one write of a download may take. The whole of it has no limit.
const downloadStall = 5 * time.Minute

func downloadExport(v *visit) error {
	faults := fieldErrors{}
	since, until := v.period(faults)
	if len(faults) > 0 {
		return refusal(http.StatusUnprocessableEntity, cmp.Or(faults["since"], faults["until"]))
	}
	file := &attachment{visit: v, format: cmp.Or(api.ExportFormat(v.input("format")), api.ExportJSONLines)}
	err := v.rest.ExportAttempts(v.asVisitor, v.tenant, v.endpointID(), client.ExportRequest{Since: since, Until: until, Format: file.format}, file)
	switch {
	case err == nil:
		file.begin() // it may be empty
	case file.begun:
		_ = http.NewResponseController(v.w).Flush()
		panic(http.ErrAbortHandler) // so the browser calls the download failed
	}
	return err
}

// attachment sends its headers with its first bytes, so that a refusal can still be a page.
type attachment struct {
	visit  *visit
	format api.ExportFormat
	begun  bool
}

func (a *attachment) begin() {
	if header := a.visit.w.Header(); !a.begun {
		header.Set("Content-Type", a.format.MediaType())
		header.Set("Content-Disposition", `attachment; filename="`+a.visit.endpointID().String()+"."+string(a.format)+`"`)
	}
	a.begun = true
}

func (a *attachment) Write(text []byte) (int, error) {
	a.begin()
	_ = http.NewResponseController(a.visit.w).SetWriteDeadline(time.Now().Add(downloadStall)) // only a test's writer has none
	return a.visit.w.Write(text)
}
