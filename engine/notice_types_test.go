package engine

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func TestNoNoticeEscapesTheListOfTypes(t *testing.T) {
	t.Parallel()
	assert.Panics(t, func() { newNotice("tenant.renamed", api.TenantNotice{}, "", time.Time{}) })
	assert.Panics(t, func() { newNotice(deliveryFailed, api.TenantNotice{}, "", time.Time{}) })

	var makers []string
	module, toSystem := os.DirFS(".."), regexp.MustCompile(`Message\{[^}]*Tenant:\s+(engine\.)?SystemTenant`)
	require.NoError(t, fs.WalkDir(module, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == ".git" || path == "test") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(module, path)
		if toSystem.Match(source) {
			makers = append(makers, path)
		}
		return err
	}))
	assert.Equal(t, []string{"engine/notice_types.go"}, makers, "make a message to SystemTenant with newNotice")
}
