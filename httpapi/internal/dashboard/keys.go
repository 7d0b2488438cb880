package dashboard

import (
	"time"

	"github.com/hookline/hookline/api"
)

const (
	keysPath    = Root + "/keys"
	keysSection = "Keys"
	// readsPayloads is the form's choice for a read key with payloads.
	readsPayloads = "read+payloads"
)

var (
	keyRoles = []choice{
		{string(api.RoleRead), "Read, without payloads"}, {readsPayloads, "Read, with payloads"},
		{string(api.RolePortal), "Only make portal links"}, {string(api.RoleAdmin), "Do everything"},
	}
	keyFields = []field{
		{Name: "name", Label: "Whose it is", Control: line, Placeholder: "Ada, support", Required: true},
		{Name: "role", Label: "It may", Control: menu, Choices: keyRoles},
		{Name: "expires_in", Label: "It lasts", Control: menu, Choices: []choice{{"2160h", "90 days"}, {"24h", "24 hours"}, {"720h", "30 days"}, {"8760h", "1 year"}, {"never", "Until it is revoked"}}},
	}
)

type keyRow struct {
	api.Key
	Expired bool
}

func listKeys(v *visit) error { return renderKeys(v, nil) }

func renderKeys(v *visit, faults fieldErrors) error {
	keys, err := listAs(v, v.rest.ListKeys(), func(key api.Key) keyRow {
		return keyRow{key, key.ExpiresAt != nil && key.ExpiresAt.Before(time.Now())}
	})
	if err != nil {
		return err
	}
	page := struct {
		listing[keyRow]
		Fields []field
		Faults fieldErrors
	}{listing: keys, Faults: faults}
	for _, f := range keyFields {
		page.Fields = append(page.Fields, f.filled(v, faults))
	}
	return v.render(screen{Template: "keys", Title: keysSection, Section: keysSection, Status: faults.status()}, page)
}

func createKey(v *visit) error {
	fields := object{"name": v.input("name"), "role": v.input("role")}
	if v.input("role") == readsPayloads {
		fields["role"], fields["payloads"] = api.RoleRead, true
	}
	if lifetime := v.input("expires_in"); lifetime != "never" {
		fields["expires_in"] = lifetime
	}
	key, err := v.rest.CreateKey(v.asVisitor, api.KeyRequest{}, asTyped(fields))
	if err != nil {
		faults := fieldErrors{}
		return orElse(faults.blame(err, "name", "role", "expires_in"), func() error { return renderKeys(v, faults) })
	}
	return v.done(keysPath, notice{Text: "The key was made.", SecretLabel: "key", Secret: key.Token})
}

func revokeKey(v *visit) error {
	if err := v.rest.RevokeKey(v.asVisitor, api.KeyID(v.r.PathValue("key"))); err != nil {
		return err
	}
	return v.done(keysPath, notice{Text: "The key was revoked, which ends its sessions."})
}
