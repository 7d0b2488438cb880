package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// chromium is one process for all tests, since starting it costs more than most of them. The last to end stops it.
var chromium struct {
	users atomic.Int64
	start sync.Once
	root  context.Context
	err   error
	stop  func()
}

// skippableTimers lets a test that waits for the page have it now, in place of at its next refresh.
const skippableTimers = `{
	const pending = new Map(), later = setTimeout;
	window.setTimeout = (action, delay) => {
		const id = later(() => pending.delete(id) && action(), delay);
		pending.set(id, action);
		return id;
	};
	window.skipTimers = () => [...pending].forEach(([id, action]) => pending.delete(id) && action());
}`

// browser is a window of a headless Chromium, with cookies of its own.
// A script error or a breach of the content security policy fails the test.
type browser struct {
	t    *testing.T
	tab  context.Context
	base string
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CI"), "CI needs chromium on PATH")
	t.Skip("install chromium to run the browser tests")
	return ""
}

func startChromium(path string) {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(blackbox.Timeout),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses its sandbox to root
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-dev-shm-usage", "disable-site-isolation-trials", // the last keeps a frame in its page's process, within a test's reach
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	process, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	root, closeRoot := chromedp.NewContext(process)
	chromium.root, chromium.err, chromium.stop = root, chromedp.Do(root), func() { closeRoot(); stopProcess() }
}

// setUpBrowser is setUp with a browser. Every test that uses one is counted before any goes on in parallel.
func setUpBrowser(t *testing.T) (*blackbox.Server, blackbox.Tenant, *browser) {
	t.Helper()
	path := findChromium(t)
	chromium.users.Add(1)
	t.Cleanup(func() {
		if chromium.users.Add(-1) == 0 && chromium.stop != nil {
			chromium.stop()
			chromium.start = sync.Once{} // for -count
		}
	})
	server, tenant := setUp(t)
	chromium.start.Do(func() { startChromium(path) })
	require.NoError(t, chromium.err)
	tab, closeTab := chromedp.NewContext(chromium.root, chromedp.WithNewBrowserContext())
	require.NoError(t, chromedp.Do(tab))

	var watching sync.WaitGroup
	console := chromedp.Console(tab)
	watching.Go(func() {
		for message, err := range console {
			if err == nil && isFault(message) {
				t.Errorf("the browser reported: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	_, err := chromedp.Call(tab, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: skippableTimers})
	require.NoError(t, err)
	return server, tenant, &browser{t, tab, server.URL()}
}

// isFault leaves out the statuses of pages, which the tests look at themselves.
func isFault(message chromedp.ConsoleMessage) bool {
	return (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) && !strings.Contains(message.Text, "responded with a status")
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, blackbox.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

// navigate does what leads to another page, and returns that page's status.
func (b *browser) navigate(action chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, blackbox.Timeout)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, action)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b *browser) open(link string) int {
	b.t.Helper()
	if strings.HasPrefix(link, "/") {
		link = b.base + link
	}
	return int(run(b, chromedp.NavigateResponse(link)).Status)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	run(b, chromedp.Click(chromedp.CSS(selector)))
}

// follow clicks a link or a button that leads to another page.
func (b *browser) follow(selector string) int {
	b.t.Helper()
	return b.navigate(chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) fill(name, text string) {
	b.t.Helper()
	input := fmt.Sprintf("[name=%q]", name)
	b.evaluate(fmt.Sprintf("document.querySelector(%q).value = ''", input))
	run(b, chromedp.SendKeys(chromedp.CSS(input), text))
}

func (b *browser) pressEnter() int {
	b.t.Helper()
	return b.navigate(chromedp.KeyEvent(kb.Enter))
}

func (b *browser) signIn(key string) {
	b.t.Helper()
	b.open("/ui")
	b.fill("key", key)
	b.pressEnter()
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("String("+expression+")"))
}

// text returns what a person would read in an element, or "" if there is none.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return space.ReplaceAllString(b.evaluate(fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector)), " ")
}

func (b *browser) waitText(selector, want string) {
	b.t.Helper()
	blackbox.Wait(b.t, fmt.Sprintf("%q in %s", want, selector), func() bool {
		found := strings.Contains(b.text(selector), want)
		if !found {
			b.skipTimers()
		}
		return found
	})
}

func (b *browser) skipTimers() {
	_, _ = chromedp.Run(b.tab, chromedp.Evaluate[string]("String(skipTimers())")) // it fails while the page changes
}
