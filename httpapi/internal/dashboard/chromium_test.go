package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/blackbox"
)

// oneBrowser keeps parallel tests from starting several Chromiums on a small machine.
var oneBrowser sync.Mutex

// browser is a headless Chromium. A script error or a breach of the content security policy fails the test.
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

func newBrowser(t *testing.T, server *blackbox.Server) *browser {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(blackbox.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses its sandbox to root
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	oneBrowser.Lock()
	t.Cleanup(oneBrowser.Unlock)
	process, stopProcess := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopProcess)
	tab, closeTab := chromedp.NewContext(process)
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
	return &browser{t, tab, server.URL()}
}

// isFault leaves out the statuses of pages, which the tests look at themselves.
func isFault(message chromedp.ConsoleMessage) bool {
	return (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) && !strings.Contains(message.Text, "responded with a status")
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, blackbox.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

// navigate does what leads to another page, and returns that page's status.
func (b *browser) navigate(action chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, blackbox.Patience)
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
	blackbox.Wait(b.t, fmt.Sprintf("%q in %s", want, selector), func() bool { return strings.Contains(b.text(selector), want) })
}
