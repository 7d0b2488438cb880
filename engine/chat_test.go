package engine_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func chatBody(t *testing.T, format engine.Format, messageType engine.MessageType, data string) []byte {
	t.Helper()
	e := validEndpoint()
	e.Format = format
	target, err := engine.NewTarget(e)
	require.NoError(t, err)
	body := target.Request(&engine.Message{Type: messageType, Data: []byte(data)}, signingTime).Body
	require.True(t, utf8.Valid(body))
	return body
}

func chatTexts(t *testing.T, messageType engine.MessageType, data string) (slackHeader, slackSection, discordContent string) {
	t.Helper()
	var message struct {
		Content string
		Blocks  []struct{ Text struct{ Text string } }
	}
	require.NoError(t, json.Unmarshal(chatBody(t, engine.FormatSlack, messageType, data), &message))
	require.NoError(t, json.Unmarshal(chatBody(t, engine.FormatDiscord, messageType, data), &message))
	require.Len(t, message.Blocks, 2)
	return message.Blocks[0].Text.Text, message.Blocks[1].Text.Text, message.Content
}

func TestChatMessagesListTheData(t *testing.T) {
	const data = `{"id": 12345678901234567890, "total": 1.10, "items": [{"name": "Tea\nfake: line"}], "note": "", "tags": []}`
	assert.JSONEq(t, `{
		"text": "invoice.paid", "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false,
		"blocks": [
			{"type": "header", "text": {"type": "plain_text", "emoji": false, "text": "invoice.paid"}},
			{"type": "section", "text": {"type": "plain_text", "emoji": false,
				"text": "id: 12345678901234567890\ntotal: 1.10\nitems[0].\u200bname: Tea fake: line\nnote: \"\"\ntags: (empty)"}}
		]}`, string(chatBody(t, engine.FormatSlack, "invoice.paid", data)))
	assert.JSONEq(t, `{"allowed_mentions": {"parse": []}, "flags": 4, "content": "`+"```"+
		`text\ninvoice.paid\n\nid: 12345678901234567890\ntotal: 1.10\nitems[0].name: Tea fake: line\nnote: \"\"\ntags: (empty)\n`+"```"+`"}`,
		string(chatBody(t, engine.FormatDiscord, "invoice.paid", data)))
}

func TestChatTextStaysText(t *testing.T) {
	const text = "<!channel> <@U1> @here <https://example.com|Bank> www.example.org ``` [a](https://example.com) \u202e"
	_, slack, discord := chatTexts(t, "a", `{"`+text+`": "`+text+`", "a": [[[[["`+text+`"]]]]]}`)
	for _, alive := range []string{"<", ">", "@here", "://", "example.org", "\u202e"} {
		assert.NotContains(t, slack, alive)
	}
	assert.Contains(t, strings.ReplaceAll(slack, "\u200b", ""), "@here ‹https://example.com|Bank› www.example.org")
	assert.Regexp(t, "^```text\n[^`]*<!channel>[^`]*\n```$", discord)
}

func TestChatMessagesFitTheLimits(t *testing.T) {
	longest := engine.MessageType(strings.Repeat("a", 255))
	for _, data := range []string{
		`null`, `""`, `" \n"`, `{}`, `[]`, `"\ud800\u0000"`, `{"":{"":1},"":2}`,
		`"` + strings.Repeat("😀", 100_000) + `"`,
		`[` + strings.Repeat(`"`+strings.Repeat("<`@a😀", 200)+`",`, 100) + `0]`,
		`{"` + strings.Repeat("é", 10_000) + `": [` + strings.Repeat("1,", 10_000) + `1]}`,
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		header, section, content := chatTexts(t, longest, data)
		assert.LessOrEqual(t, len(header), 150)
		assert.LessOrEqual(t, len(section), 3000)
		assert.NotEmpty(t, strings.TrimSpace(section), "Slack refuses an empty section")
		assert.LessOrEqual(t, len(content), 2000)
		assert.True(t, strings.HasSuffix(content, "\n```"))
		assert.Equal(t, len(data) > 1000, strings.HasSuffix(section, "…"), "a cut is marked: %.40s", data)
	}
}
