package dashboard

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/hookline/hookline/api"
)

//go:embed templates assets
var files embed.FS

// templates holds each page, which is parsed together with the layout and the shared parts when it is first
// shown. All of them take some 20 MiB, which a server that nobody looks at need not have its collector scan.
type templates map[string]func() (*template.Template, error)

// The two differ in their words: see forCustomers.
var staffPages, portalPages = newTemplates(asItIs), newTemplates(forCustomers)

func newTemplates(say func(string) string) templates {
	names, _ := fs.Glob(files, "templates/pages/*.html") // fails only for a malformed pattern
	pages := templates{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("layout.html").Funcs(templateFuncs).Funcs(template.FuncMap{"say": say}).ParseFS(files, "templates/*.html", name)
		})
	}
	return pages
}

// screen says how to show a page's data.
type screen struct {
	Template, Title string
	// Section is the label of the current item of the navigation.
	Section string
	Status  int
}

// link is an item of a navigation or of a row of filters.
type link struct {
	Label, URL string
	Current    bool
}

// frame is what every template gets. Page is the data of its own.
type frame struct {
	screen
	SignedIn, Admin, CanManage, DeliveryOff bool
	// Staff may look at all tenants, and Admin may change them too. NoPayloads is a key's.
	Staff, NoPayloads bool
	// Suspended is of the tenant.
	Suspended bool

	// Customer says that this is the portal, and Framed that it is inside another site's page.
	Customer, Framed bool
	Brand            brand
	Back             *link

	// Tenant is empty on the admin's pages across tenants. Base is its overview, and Here this page.
	Tenant           api.Tenant
	TenantName       string
	Home, Base, Here string
	Navigation       []link
	Notice           *notice
	Page             any
}

func (v *visit) render(s screen, page any) error {
	f := frame{screen: s, Home: v.home(), Here: v.r.URL.RequestURI(), Notice: v.takeNotice(), Page: page}
	if v.who != nil {
		f.SignedIn, f.Admin, f.CanManage, f.DeliveryOff = true, v.who.Admin, v.canManage(), v.DeliveryOff
		f.Staff, f.NoPayloads, f.Suspended = v.isStaff(), v.who.NoPayloads, v.suspended()
		if f.Tenant = v.tenant; !f.Staff {
			f.Tenant = *v.who.Tenant
		}
		f.Base, f.TenantName = Root+tenantPath(f.Tenant), string(f.Tenant)
		if v.account != nil {
			f.TenantName = cmp.Or(v.account.Name, f.TenantName)
		}
		f.Navigation = f.navigation(v.HasOutbox)
	}
	parsed, err := v.dress(&f)[s.Template]()
	if err != nil {
		return err
	}
	var html bytes.Buffer // so that a template's failure does not leave half a page
	if err := parsed.Execute(&html, f); err != nil {
		return err
	}
	body := seatOf(v.r).relink(html.Bytes())
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.Header().Set("Content-Length", strconv.Itoa(len(body))) // the page is whole even while a form is still arriving
	v.w.WriteHeader(cmp.Or(s.Status, http.StatusOK))
	_, _ = v.w.Write(body) // the visitor may have left
	return nil
}

func (f *frame) navigation(hasOutbox bool) []link {
	links := []link{{Label: "Overview", URL: f.Base}, {Label: "Endpoints", URL: f.Base + "/endpoints"}, {Label: deliveriesSection, URL: f.Base + "/deliveries"}}
	if f.Tenant == "" {
		links = append(links, link{Label: tenantsSection, URL: Root + "/tenants"})
	} else {
		links = append(links, link{Label: "Messages", URL: f.Base + "/messages"})
	}
	links = append(links, link{Label: eventTypesSection, URL: f.Base + eventTypesPath})
	if f.Tenant != "" && f.Staff {
		links = append(links, link{Label: sourcesSection, URL: f.Base + "/sources"})
	}
	if f.Tenant != "" && f.Admin {
		links = append(links, link{Label: "Portal", URL: f.Base + "/portal"})
	}
	if f.Tenant == "" && hasOutbox {
		links = append(links, link{Label: outboxSection, URL: outboxPath})
	}
	if f.Tenant == "" {
		links = append(links, link{Label: keysSection, URL: keysPath})
	}
	links = append(links, link{Label: auditSection, URL: f.Base + "/audit"})
	if f.Staff && f.Tenant != "" && f.Tenant != api.SystemTenant {
		links = append(links, link{Label: tenantSettingsSection, URL: f.Base + tenantSettingsPath})
	}
	return markCurrent(links, f.Section)
}

func markCurrent(links []link, label string) []link {
	for i := range links {
		links[i].Current = links[i].Label == label
	}
	return links
}

// filterLinks returns a link to this page for each value of a parameter.
func (v *visit) filterLinks(name, current string, choices []choice) []link {
	links := make([]link, len(choices))
	for i, c := range choices {
		links[i] = link{Label: c.Label, URL: v.linkWith(name, c.Value), Current: c.Value == current}
	}
	return links
}

// assetVersion changes with any asset, so that browsers may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "assets/*") // embedded files are always there
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})

func assetURL(name string) string { return Root + "/assets/" + name + "?v=" + assetVersion() }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	cacheVersion(w, r, assetVersion())
	http.ServeFileFS(w, r, files, "assets/"+path.Base(r.PathValue("name")))
}

func cacheVersion(w http.ResponseWriter, r *http.Request, version string) {
	if r.URL.Query().Get("v") == version { // during a deploy, another node's page may ask for another version
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
}
