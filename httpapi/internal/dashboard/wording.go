package dashboard

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// operatorsWords are what only someone who runs or programs against the server can act on: variables, routes and commands.
	operatorsWords = regexp.MustCompile("HOOKLINE_[A-Z]|(^|\\s)(/v1/|/openapi|(GET|POST|PUT|PATCH|DELETE) /|`hookline )|admin key")
	clauseStart    = regexp.MustCompile(`(: |; |, or |, and |\. )`)
	tenantWord     = regexp.MustCompile(`\b([Tt]his|[Tt]he) tenant\b`)
	productName    = regexp.MustCompile(`(^|\. |\s)Hookline\b`)
)

// asItIs is the function "say" of the staff's templates.
func asItIs(text string) string { return text }

// forCustomers is the function "say" of the portal's templates. Whatever the product
// says that may name it or speak to its operator goes through "say", the API's phrases above all. Users' text never does.
func forCustomers(text string) string {
	if text == "Hookline" { // a label
		return "Sender"
	}
	return productName.ReplaceAllStringFunc(tenantWord.ReplaceAllString(withoutOperatorsClauses(text), "$1 account"), func(name string) string {
		before := strings.TrimSuffix(name, "Hookline")
		if before == "" || before == ". " {
			return before + "The sender"
		}
		return before + "the sender"
	})
}

// withoutOperatorsClauses relies on the form of the API's phrases: "cause: remedy, or remedy".
func withoutOperatorsClauses(text string) string {
	if !operatorsWords.MatchString(text) {
		return text
	}
	var kept, joint string
	joints := clauseStart.FindAllString(text, -1)
	for i, clause := range clauseStart.Split(text, -1) {
		if i > 0 && (joint == "" || joints[i-1] == ". ") { // what follows a dropped clause takes its place
			joint = joints[i-1]
		}
		if operatorsWords.MatchString(clause) {
			continue
		}
		if kept != "" {
			kept += joint
		}
		kept, joint = kept+clause, ""
	}
	return sentence(cmp.Or(kept, "that is not possible here"))
}
