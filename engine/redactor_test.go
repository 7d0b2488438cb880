package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/engine"
)

func TestRedactorMasksWhatAResponseRepeats(t *testing.T) {
	e := validEndpoint()
	e.URL = "https://robot:p%40ssword@example.com/hook?code=c%2Bde/f&v=2"
	e.Headers = map[string]string{"X-Key": "Bearer to+k/e<n==", "Cookie": "a=first; b=second", "X-Proxy": "Basic bWU6aHVudGVyMg=="}
	redactor := engine.NewRedactor(e)
	for body, want := range map[string]string{
		`a Bearer token is missing, v=2`:       `a Bearer token is missing, v=2`,
		`got "Bearer to+k/e<n=="`:              `got "********"`,
		`to+k/e<n== is wrong`:                  `********== is wrong`,
		`{"got":"to\u002Bk\/e\u003cn"}`:        `{"got":"********"}`,
		`<p>to&#43;k&#x2F;e&lt;n</p>`:          `<p>********</p>`,
		`/login?key=to%2Bk%2Fe%3Cn&x`:          `/login?key=********&x`,
		`POST /hook?code=c%2Bde/f: bad c+de/f`: `POST /hook?code=********: bad ********`,
		`robot with p@ssword`:                  `******** with ********`,
		`Basic cm9ib3Q6cEBzc3dvcmQ=`:           `Basic ********`,
		`not hunter2, nor second`:              `not ********, nor ********`,
		"expected " + string(e.Secret):         `expected ********`,
		"\xff\\ud800 100% &none;":              "\xff\\ud800 100% &none;",
	} {
		assert.Equal(t, want, string(redactor.Apply([]byte(body))))
	}

	e.URL, e.Format = "https://chat.example.com/hooks/"+marker, engine.FormatSlack
	assert.Equal(t, "no hook ********", string(engine.NewRedactor(e).Apply([]byte("no hook "+marker))))
}

func TestRedactorMasksASecretThatTheLimitCut(t *testing.T) {
	e := validEndpoint()
	filler := strings.Repeat("x", engine.MaxResponseBytes)
	assert.Equal(t, filler, string(engine.NewRedactor(e).Apply([]byte(filler))), "requests carry no secret")

	e.Headers = map[string]string{"X-Key": "Bearer " + marker}
	redactor := engine.NewRedactor(e)
	for kept := 1; kept <= len(marker); kept++ {
		shown := string(redactor.Apply([]byte(filler[kept:] + marker[:kept])))
		assert.Regexp(t, `^x{990,}\*{8}$`, shown)
		// A wrong guess looks the same, so that guessing teaches nothing.
		assert.Equal(t, shown, string(redactor.Apply([]byte(filler[kept:]+strings.Repeat("?", kept)))))
	}
}
