package httpapi

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
)

// exportWriter writes the parts of an export, each to its end.
type exportWriter interface {
	write(part []*query.SentAttempt) error
}

func newExportWriter(w io.Writer, format api.ExportFormat) exportWriter {
	if format != api.ExportCSV {
		return jsonLines{w}
	}
	// Without the mark, Excel reads UTF-8 in the system's code page. An error here shows again at the first write.
	_, _ = io.WriteString(w, "\uFEFF")
	rows := csv.NewWriter(w)
	_ = rows.Write(csvHeader)
	return csvRows{rows}
}

type jsonLines struct{ w io.Writer }

func (j jsonLines) write(part []*query.SentAttempt) (err error) {
	var text []byte
	for _, sent := range part {
		attempt, start := showExported(sent), len(text)
		attempt.Data = nil
		if text, err = appendWithData(text, attempt, sent.Data); err != nil {
			return err
		}
		for i := start; i < len(text); i++ {
			if text[i] == '\n' || text[i] == '\r' { // which JSON has only between tokens
				text[i] = ' '
			}
		}
		text = append(text, '\n')
	}
	_, err = j.w.Write(text)
	return err
}

type csvRows struct{ w *csv.Writer }

var csvHeader = []string{
	"id", "delivery_id", "message_id", "type", "replayed", "number", "started_at", "url",
	"duration_ms", "status_code", "error", "response_body", "result", "erased", "data",
}

func (c csvRows) write(part []*query.SentAttempt) error {
	for _, sent := range part {
		a := showExported(sent)
		status := ""
		if a.StatusCode != nil {
			status = strconv.Itoa(*a.StatusCode)
		}
		if err := c.w.Write([]string{
			string(a.ID), string(a.DeliveryID), string(a.MessageID), asText(string(a.Type)), strconv.FormatBool(a.Replayed),
			strconv.Itoa(a.Number), a.StartedAt.Format(time.RFC3339Nano), asText(sent.Attempts[0].URL), strconv.FormatInt(a.DurationMS, 10), status,
			asText(sent.Attempts[0].Answer.Error), asText(a.ResponseBody), string(a.Result), strconv.FormatBool(a.Erased), asText(string(a.Data)),
		}); err != nil {
			return err
		}
	}
	c.w.Flush()
	return c.w.Error()
}

// notText matches what a spreadsheet would run as a formula or turn into a number, a date or a truth value.
// It also matches a first apostrophe, so that dropping one always gives the text back.
var notText = regexp.MustCompile(`(?i)^(?:['\t\r\n]|[\s\pZ\pC]*[=+\-@＝＋－＠]|[\s.($€£]*\d[\d\s.,:/%)e+\-]*(?:[ap]m)?$|\s*(?:true|false)\s*$)`)

func asText(cell string) string {
	if notText.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
