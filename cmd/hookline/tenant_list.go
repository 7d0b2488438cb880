package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type listTenants struct {
	Search string `short:"q" placeholder:"TEXT" help:"Only those whose id or name contains this, in any case."`
	Sort   string `placeholder:"BY" help:"volume, failure_rate or backlog, the highest first. Default: created, the newest first."`
	listFlags
}

func (c *listTenants) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	list := server.ListTenants(client.TenantFilter{Text: c.Search, Sort: api.TenantSort(c.Sort)})
	heading := []string{"ID", "STATUS", "ENDPOINTS", "VOLUME", "FAILED", "BACKLOG", "LAST MESSAGE", "NAME"}
	return printList(ctx, &c.listFlags, list, heading, func(t *api.TenantSummary) []string {
		var failed string
		if t.FailureRate != nil {
			failed = fmt.Sprintf("%.1f%%", *t.FailureRate*100)
		}
		return []string{
			string(t.Name), string(t.Status), strconv.Itoa(t.Endpoints), strconv.FormatInt(t.Volume, 10), failed, strconv.FormatInt(t.Backlog, 10),
			localTime(t.LastMessageAt), t.DisplayName,
		}
	})
}
