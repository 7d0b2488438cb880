package dashboard

import (
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// account is the record of the tenant that a visit is about.
type account struct {
	*api.TenantRecord
	etag string
}

// readAccount leaves it nil on a page of no tenant, or of one that does not exist.
func (v *visit) readAccount() error {
	tenant := v.tenant
	if !v.isStaff() {
		tenant = *v.who.Tenant
	}
	if tenant == "" {
		return nil
	}
	var reply client.Reply
	record, err := v.rest.GetTenant(v.asVisitor, tenant, client.Record(&reply))
	if err == nil {
		v.account = &account{record, reply.ETag()}
	} else if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}

func (v *visit) suspended() bool { return v.account != nil && v.account.Status == api.TenantSuspended }
