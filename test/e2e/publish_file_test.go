package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// linesOf returns a file with one message for each letter.
func linesOf(letters string) (file string) {
	for _, letter := range letters {
		file += fmt.Sprintf(`{"type":"%c","data":1}`+"\n", letter)
	}
	return file
}

func TestPublishingAFileAgainRepeatsNothingUnlessAskedTo(t *testing.T) {
	s := newShell(t)
	seen := 0
	// added returns the letters of the messages that a command stores.
	added := func(content string, flags ...string) (letters string) {
		s.run(0, append([]string{"publish", "--file", s.file(content)}, flags...)...)
		for _, message := range s.Get("/messages?order=asc&limit=250").Get("data").Array()[seen:] {
			letters += message.Get("type").String()
		}
		seen += len(letters)
		return letters
	}
	require.Equal(t, "aaba", added(linesOf("aaba")), "lines that are alike are each a message")
	require.Empty(t, added("\uFEFF"+strings.ReplaceAll(linesOf("aaba"), "\n", "\r\n\r\n")), "saved another way")
	require.Empty(t, added(linesOf("aaba"), "--from-line", "3"))
	require.Equal(t, "ac", added(linesOf("aabaac")), "appended to")
	require.Equal(t, "xa", added(linesOf("aaxa")), "from the first change on")
	require.Equal(t, "ba", added(linesOf("ba")), "another file with the same lines")
	require.Equal(t, "ba", added(linesOf("ba"), "--again"))
	require.Equal(t, "ba", added(linesOf("ba"), "--again"))
	keyed := `{"type":"k","data":1,"idempotency_key":"own"}`
	require.Equal(t, "k", added(keyed)+added(keyed, "--again"))

	piped := s.command("publish", "--file", "-")
	piped.Stdin = linesOf("aaba")
	repeat := piped.Run(t)
	require.Equal(t, "Published 0 messages; 4 more were duplicates.\n", repeat.Stdout())
	require.Contains(t, repeat.Stderr(), "--again")
	piped.Env["HOOKLINE_TENANT"] = s.server.Tenant(t).Name
	require.Equal(t, "Published 4 messages.\n", piped.Run(t).Stdout())
}

func TestTheAdviceAfterAnInterruptedFileRepeatsNothing(t *testing.T) {
	for _, flags := range [][]string{nil, {"--again"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			s := newShell(t)
			target, err := url.Parse(s.server.URL())
			require.NoError(t, err)
			var batches atomic.Int64
			proxy := httputil.NewSingleHostReverseProxy(target)
			proxy.ModifyResponse = func(stored *http.Response) error {
				if batches.Add(1) == 2 {
					<-stored.Request.Context().Done()
				}
				return nil
			}
			front := httptest.NewServer(proxy)
			t.Cleanup(front.Close)

			args := append([]string{"publish", "--file", s.file(strings.Repeat(linesOf("a"), 1002))}, flags...)
			first := s.command(append(args, "--url", front.URL)...).Start(t)
			blackbox.Wait(t, "the second batch to be stored", func() bool { return batches.Load() == 2 })
			first.Signal(os.Interrupt)
			require.Equal(t, 1, first.ExitCode())
			advice := regexp.MustCompile(`go on with (--from-line 1001.*)`).FindStringSubmatch(first.Stderr())
			require.NotNil(t, advice, first.Stderr())
			require.Equal(t, "Published 0 messages; 2 more were duplicates.\n", s.run(0, append(args, strings.Fields(advice[1])...)...).Stdout())
		})
	}
}
