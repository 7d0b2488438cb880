package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// shell runs client commands for one tenant of the shared server.
type shell struct {
	*testing.T
	blackbox.Tenant
	server *blackbox.Server
}

func newShell(t *testing.T) shell {
	t.Helper()
	t.Parallel()
	server := blackbox.Shared(t)
	return shell{t, server.Tenant(t), server}
}

func (s shell) command(args ...string) blackbox.Command {
	command := s.server.Command(args...)
	command.Env["HOOKLINE_TENANT"] = s.Tenant.Name //nolint:staticcheck // plain Name reads as the test's
	return command
}

func (s shell) run(exitCode int, args ...string) *blackbox.Process {
	s.Helper()
	process := s.command(args...).Run(s.T)
	require.Equal(s.T, exitCode, process.ExitCode(), process.Output())
	return process
}

func (s shell) file(content string) string {
	path := filepath.Join(s.TempDir(), "messages.jsonl")
	require.NoError(s.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestPublishCommandKeepsBytesAndOrderHoweverTheFileIsSaved(t *testing.T) {
	s := newShell(t)
	receiver := blackbox.NewReceiver(t)
	s.Endpoint(receiver, blackbox.J{"format": "raw"})
	const awkward = `{"z":1.10,  "a":"<é>\ud800","z":2}`
	id := strings.TrimSpace(s.run(0, "publish", "one", awkward, "--idempotency-key", `,"data":0`).Stdout())
	require.Contains(t, s.run(0, "publish", "one", awkward, "--idempotency-key", `,"data":0`).Stdout(), id+" was published before")

	want := []string{awkward}
	var lines strings.Builder
	for n := range 1500 {
		want = append(want, fmt.Sprint(n))
		fmt.Fprintf(&lines, `{"type":"many","data":%d}`+"\n", n)
	}
	require.Equal(t, "Published 1500 messages.\n", s.run(0, "publish", "--file", s.file(lines.String())).Stdout())

	windows := "\r\n" + `{"data":` + awkward + `,"type":"a"}` + "\r\n\r\n" + `{"type":"b","data":null,"ordering_key":null,"timestamp":"2030-01-31 09:00:00+0100"}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, content := range []string{"\uFEFF" + windows, utf16} {
		piped := s.command("publish", "--file", "-", "--json", "--again")
		piped.Stdin = content
		require.Equal(t, `["a","b"]`, gjson.Get(piped.Run(t).Stdout(), "..#.type").Raw)
		want = append(want, awkward, "null")
	}

	var bodies []string
	for _, request := range receiver.WaitRequests(len(want)) {
		bodies = append(bodies, string(request.Body))
	}
	require.Equal(t, want, bodies)
}

func TestPublishCommandNamesBadLinesAndPublishesNothing(t *testing.T) {
	s := newShell(t)
	const good = `{"type":"a","data":1}`
	output := s.run(1, "publish", "-f", s.file(strings.Join([]string{
		good, `{"type":"no spaces","data":1}`, `{"type":"a"}`, `{"type":"a","payload":1}`, `{`, `[1]`, "{\"type\":\"a\",\"data\":\"\xe9\"}",
		`{"type":"a","data":1,"timestamp":"today"}`, good + ",",
	}, "\n"))).Stderr()
	for line, cause := range map[int]string{2: "type", 3: "data", 4: "payload", 5: "one message to a line", 6: "not a JSON object", 7: "UTF-8", 8: "timestamp", 9: "not JSON"} {
		require.Regexp(t, fmt.Sprintf("(?m)^line %d: .*%s", line, cause), output)
	}
	tooLarge := `{"type":"a","data":"` + strings.Repeat("x", 1<<20) + `"}`
	require.Regexp(t, `nothing was published:\nline 3: data`, s.run(1, "publish", "-f", s.file(good+"\n\n"+tooLarge)).Stderr())
	require.Contains(t, s.run(1, "publish", "a", `1,"type":"b"`).Stderr(), "not one JSON value")
	require.Empty(t, s.List("/messages"))
}

func TestEndpointsCommandsManageAnEndpoint(t *testing.T) {
	s := newShell(t)
	receiver := blackbox.NewReceiver(t, blackbox.Text(500, "down"), blackbox.Status(204))
	created := s.run(0, "endpoints", "create", receiver.URL, "--secret", receiver.Secret, "--name", "Billing",
		"--event-types", "a.*,b", "--fields", `{"ordering":"strict"}`).Stdout()
	id := regexp.MustCompile(`ep_\w+`).FindString(created)
	require.Contains(t, created, receiver.Secret)
	require.Equal(t, `["strict",["a.*","b"]]`, gjson.Get(s.run(0, "endpoints", "get", id, "--json").Stdout(), "[ordering,event_types]").Raw)

	require.Regexp(t, `^500 in \d+ ms down`, s.run(1, "endpoints", "test", id).Stdout())
	s.run(0, "endpoints", "test", id)
	require.Contains(t, s.run(1, "endpoints", "update", id, `{"max_in_flight":2}`).Stderr(), "max_in_flight")
	s.run(0, "endpoints", "lock", id, "status", "filter")
	s.run(0, "endpoints", "lock", id, "url")
	require.Equal(t, "Locked: [filter url]\n", s.run(0, "endpoints", "unlock", id, "status").Stdout())
	s.run(0, "endpoints", "pause", id)
	s.Publish("b", "1")
	require.Regexp(t, id+` +\S+ +paused +closed +1 +\d\S* +0/s +paused +- +- +Billing`, s.run(0, "endpoints").Stdout())
	s.run(0, "endpoints", "resume", id)
	s.EndpointWithID(id).WaitDeliveries("succeeded")
	s.run(0, "endpoints", "delete", id)
	require.Empty(t, s.run(0, "endpoints", "--json").Stdout())
}

func TestReplayCommandMendsAnOutageAtAllEndpointsButThoseTurnedOffOnPurpose(t *testing.T) {
	s := newShell(t)
	first, exhausted, off := blackbox.NewReceiver(t), blackbox.NewReceiver(t, blackbox.Status(500), blackbox.Status(200)), blackbox.NewReceiver(t)
	broken := s.Endpoint(exhausted, blackbox.J{"retry": blackbox.J{"schedule": []string{}, "disable_on_exhaustion": true}})
	ids := []string{s.Publish("a", "0")}
	broken.WaitField("status", "disabled")
	ids = append(ids, s.PublishAll(blackbox.Numbered("a", 600)...)...)
	late := s.Endpoint(first)
	manual := s.Endpoint(off, blackbox.J{"status": "disabled"})

	require.Regexp(t, late.ID+` +\S+ +601 +0`, s.run(0, "replay", late.ID, "--select", "missed", "--since", "1h", "--dry-run").Stdout())
	require.Empty(t, late.Deliveries())
	replayed := s.run(0, "replay", "--all-endpoints", "--select", "missed", "--resume", "--json")
	require.Equal(t, fmt.Sprintf(`[[%q,"done",601]]`, broken.ID),
		gjson.Get(replayed.Stdout(), "..#.[endpoint_id,status,queued]").Raw)
	require.Contains(t, replayed.Stderr(), "Left out as disabled: 1.")
	require.Empty(t, late.Deliveries(), "it did not exist then")
	bounds := regexp.MustCompile(`--as-of .*`).FindString(s.run(0, "replay", late.ID, "--select", "all", "--since", "2020-01-31", "--dry-run").Stderr())
	first.WaitAccepted(s.Publish("a", "1"))
	followed := s.run(0, append([]string{"replay", late.ID, "--select", "all", "--background", "--follow"}, strings.Fields(bounds)...)...)
	require.Regexp(t, `finished +601 +0 +601 +0 +0`, followed.Stdout())
	first.WaitAccepted(ids...)
	exhausted.WaitAccepted(ids...)
	require.Empty(t, manual.Deliveries())
}

func TestTailCommandFollowsMessagesAndAttempts(t *testing.T) {
	s := newShell(t)
	endpoint := s.Endpoint(blackbox.NewReceiver(t, blackbox.Text(200, "\x1b[2Jok")))
	earlier := s.PublishAll(blackbox.Numbered("a", 5)...)
	messages, attempts := s.command("tail", "-n", "2", "--json").Start(t), s.command("tail", endpoint.ID).Start(t)
	messages.WaitOutput(earlier[4])
	later := s.Publish("a", "1")
	messages.WaitOutput(later)
	require.Equal(t, fmt.Sprintf("[%q,%q,%q]", earlier[3], earlier[4], later), gjson.Get(messages.Stdout(), "..#.id").Raw)
	attempts.WaitOutput(later + `  attempt 1: 200 in \d+ ms \x{FFFD}\[2Jok`)
	messages.Stop()
}
