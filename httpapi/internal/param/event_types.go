package param

// EventTypeQuery is the query of a list of event types.
type EventTypeQuery struct {
	Limit           int    `query:"limit" default:"50" minimum:"1" maximum:"250" doc:"A page also ends at 2 MiB of schemas and examples."`
	Cursor          string `query:"cursor" doc:"The next_cursor of an earlier page."`
	Order           string `query:"order" default:"asc" enum:"asc,desc" doc:"By name."`
	Brief           bool   `query:"brief" doc:"Leaves out schemas and examples."`
	IncludeArchived bool   `query:"include_archived"`
}
