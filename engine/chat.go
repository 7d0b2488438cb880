package engine

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Lengths are counted in bytes, which are never fewer than characters, however a service counts those.
const (
	// maxChatSummaryBytes leaves room for a type and a code fence within
	// Discord's 2,000 characters of content. Slack allows a section 3,000.
	maxChatSummaryBytes = 1700
	maxChatLines        = 20
	maxChatPathBytes    = 80
	maxChatValueBytes   = 500
	// maxChatDepth is the nesting below which values are shown as JSON.
	maxChatDepth        = 4
	maxSlackHeaderBytes = 150

	ellipsis = "…"
)

// slackBody puts the data in a plain_text block, where Slack reads no markup.
// The top-level text serves notifications, and holds only the type.
func slackBody(m *Message) []byte {
	body := appendJSONString([]byte(`{"text":`), string(m.Type))
	body = append(body, `,"mrkdwn":false,"parse":"none","unfurl_links":false,"unfurl_media":false,"blocks":[`...)
	body = append(body, `{"type":"header","text":{"type":"plain_text","emoji":false,"text":`...)
	body = appendJSONString(body, shorten(string(m.Type), maxSlackHeaderBytes))
	body = append(body, `}},{"type":"section","text":{"type":"plain_text","emoji":false,"text":`...)
	body = appendJSONString(body, chatText(m, slackText))
	return append(body, `}}]}`...)
}

// discordBody puts all text in a code block, where Discord renders no markup,
// links or mentions. It also allows no mention and sets SUPPRESS_EMBEDS.
func discordBody(m *Message) []byte {
	content := "```text\n" + string(m.Type) + "\n\n" + chatText(m, discordText) + "\n```"
	body := appendJSONString([]byte(`{"content":`), content)
	return append(body, `,"allowed_mentions":{"parse":[]},"flags":4}`...)
}

// linkJoint finds where Slack's clients would see a link or mention, which they do even in plain text.
var linkJoint = regexp.MustCompile(`(:)(//)|([.@])(\pL)`)

// slackText breaks links and mentions with a zero-width space, and replaces
// Slack's control characters by look-alikes, which unlike escapes survive a cut.
func slackText(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "<", "‹"), ">", "›")
	return linkJoint.ReplaceAllString(text, "$1$3\u200b$2$4")
}

// discordText replaces backticks by a look-alike: nothing escapes them in a code block.
func discordText(text string) string { return strings.ReplaceAll(text, "`", "ˋ") }

func appendJSONString(body []byte, text string) []byte {
	body, _ = jsontext.AppendQuote(body, text) // it mends invalid UTF-8, its only error
	return body
}

// chatText is the text that a transform has given, with its lines, or else a summary.
func chatText(m *Message, defuse func(string) string) string {
	if !m.reshaped || m.Data[0] != '"' {
		return summarize(m.Data, defuse)
	}
	text, _ := jsontext.AppendUnquote(nil, m.Data) // it mends a lone surrogate, its only error
	lines := strings.Split(shorten(string(text), maxChatSummaryBytes), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line, maxChatSummaryBytes)
	}
	if shown := strings.Join(lines, "\n"); strings.TrimSpace(shown) != "" { // Slack refuses a blank one
		return shorten(defuse(shown), maxChatSummaryBytes)
	}
	return summarize(m.Data, defuse)
}

// summarize lists the data as lines of "path: value", in its own order, as far as they fit.
func summarize(data []byte, defuse func(string) string) string {
	summary := chatSummary{decoder: newDataDecoder(data), defuse: defuse}
	if !summary.add("") {
		summary.lines = append(summary.lines, ellipsis)
	}
	return shorten(strings.Join(summary.lines, "\n"), maxChatSummaryBytes)
}

type chatSummary struct {
	decoder *jsontext.Decoder
	defuse  func(string) string
	lines   []string
}

// add lists the next value, and reports whether all of it was listed.
func (s *chatSummary) add(path string) bool {
	if len(s.lines) == maxChatLines {
		return false
	}
	kind := s.decoder.PeekKind()
	if (kind == '{' || kind == '[') && s.decoder.StackDepth() < maxChatDepth {
		return s.addMembers(path, kind == '{')
	}
	value, err := s.decoder.ReadValue()
	if err != nil {
		return false
	}
	if kind == '"' {
		// A lone surrogate is an error here, but is mended too. A blank text keeps its quotes, to be seen.
		if text, _ := jsontext.AppendUnquote(nil, value); strings.TrimSpace(oneLine(string(text), maxChatValueBytes)) != "" {
			value = text
		}
	}
	s.addLine(path, string(value))
	return true
}

func (s *chatSummary) addMembers(path string, named bool) bool {
	if _, err := s.decoder.ReadToken(); err != nil {
		return false
	}
	count := 0
	for ; s.decoder.PeekKind() != '}' && s.decoder.PeekKind() != ']'; count++ {
		member := path + "[" + strconv.Itoa(count) + "]"
		if named {
			name, err := s.decoder.ReadToken()
			if err != nil {
				return false
			}
			member = strings.TrimPrefix(path+"."+name.String(), ".")
		}
		if !s.add(member) {
			return false
		}
	}
	if count == 0 {
		s.addLine(path, "(empty)")
	}
	_, err := s.decoder.ReadToken()
	return err == nil
}

func (s *chatSummary) addLine(path, value string) {
	line := oneLine(value, maxChatValueBytes)
	if path != "" {
		line = oneLine(path, maxChatPathBytes) + ": " + line
	}
	s.lines = append(s.lines, s.defuse(line))
}

// oneLine keeps a value from posing as further lines, or reversing the text around it.
func oneLine(text string, maxBytes int) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, shorten(text, maxBytes))
}

// shorten cuts between characters, and marks the cut.
func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	end := maxBytes - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}
