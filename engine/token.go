package engine

// TokenID names an API token. It is no secret.
type TokenID = ID[tokenPrefix]

type tokenPrefix struct{}

func (tokenPrefix) Prefix() string { return "tok_" }

// Scope says what a token may do.
type Scope string

// The scopes of a token.
const (
	ScopePublish Scope = "publish"
	ScopeRead    Scope = "read"
	ScopeManage  Scope = "manage"
)

// ValidateLabel checks a name or a key: one short line of text. The error is a *FieldError under field.
func ValidateLabel(field, text string) error { return validateLabel(field, text) }
