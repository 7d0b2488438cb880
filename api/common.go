package api

// List is one page of a list.
type List[T any] struct {
	Data         []T     `json:"data" nullable:"false"`
	NextCursor   *string `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last page; a page before that may be short."`
	FollowCursor string  `json:"follow_cursor,omitzero" doc:"With order=asc: the cursor for whatever comes after this page, now or later."`
}

// ServerStatus answers a health check.
type ServerStatus struct {
	Status string `json:"status" enum:"ok"`
}
