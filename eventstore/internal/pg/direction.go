package pg

import (
	"strings"

	"github.com/hookline/hookline/engine"
)

var (
	ascending  = strings.NewReplacer("{past}", ">", "{upto}", "<=", "{order}", "ASC")
	descending = strings.NewReplacer("{past}", "<", "{upto}", ">=", "{order}", "DESC")
)

// Directed fills in the parts of a query that depend on the direction.
func Directed(p engine.Paging, query string) string {
	if p.Ascending {
		return ascending.Replace(query)
	}
	return descending.Replace(query)
}
