package journal

import "github.com/hookline/hookline/engine"

// tenantProfile is what a change of a tenant keeps out of the log. The metadata is text, so that it is stored as it was written.
type tenantProfile struct {
	Name string `json:"name"`
	// FoldedName is what searches look at, beside the id.
	FoldedName string `json:"folded_name"`
	ExternalID string `json:"external_id,omitempty"`
	Metadata   string `json:"metadata,omitempty"`
}

// TenantChange is the event that makes one state of a tenant the next, if it is still at that version.
func TenantChange(kind engine.EventKind, before, after *engine.TenantRecord) *Change {
	c := NewChange(kind, &engine.Endpoint{Tenant: after.ID})
	c.Version, c.Profile = before.Version, &tenantProfile{after.Name, engine.Fold(after.Name + "\n" + after.ExternalID), after.ExternalID, string(after.Metadata)}
	c.Data.Terms, c.Data.Resumes = &after.Terms, before.Terms.Suspended && !after.Terms.Suspended
	return c
}
