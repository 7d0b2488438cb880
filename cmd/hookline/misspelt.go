package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/hbollon/go-edlib"
)

const (
	variablePrefix = "HOOKLINE"
	// shortName is the most letters after the prefix in which a second slip would make another word.
	shortName = 5
)

var (
	// serviceVariable matches what Kubernetes adds for each service, whose name may be hookline or begin with it.
	serviceVariable = regexp.MustCompile(`^[A-Z0-9_]+_(SERVICE_(HOST|PORT\w*)=|PORT_\d+_(TCP|UDP|SCTP)\w*=|PORT=(tcp|udp|sctp)://)`)
	separators      = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")
)

// BeforeApply is kong's hook. It stops a command that would otherwise run without a setting that was meant for it.
func (*commands) BeforeApply(parsed *kong.Context) error {
	return checkVariables(parsed, os.Environ())
}

func checkVariables(parsed *kong.Context, environment []string) error {
	known, given := []string{"HOOKLINE_CONTAINER"}, []string{} // that one is read before the flags, for their defaults
	_ = kong.Visit(parsed.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, isFlag := node.(*kong.Flag); isFlag {
			known = append(known, flag.Envs...)
		}
		return next(nil)
	})
	var own []string
	for _, flag := range flagsAtStake(parsed) {
		own = append(own, flag.Envs...)
		if slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool { return step.Flag == flag }) {
			given = append(given, flag.Envs...)
		}
	}
	var unknown []string
	for _, entry := range environment {
		switch name, value, _ := strings.Cut(entry, "="); {
		case value == "" || serviceVariable.MatchString(entry):
		case slices.Contains(known, name):
			given = append(given, name, strings.TrimSuffix(name, "_FILE"))
		default:
			unknown = append(unknown, name)
		}
	}
	var slips []error
	for _, name := range slices.Sorted(slices.Values(unknown)) {
		if meant := cmp.Or(nearest(name, own), extended(name, own, given)); meant != "" {
			slips = append(slips, fmt.Errorf("the variable %q is no setting: rename it to %s, or unset it", name, meant))
		}
	}
	return errors.Join(slips...)
}

// flagsAtStake are the command's own and, since doctor checks a server's set-up, for that command serve's too.
func flagsAtStake(parsed *kong.Context) []*kong.Flag {
	flags := parsed.Flags()
	for _, command := range parsed.Model.Children {
		if command.Name == "serve" && parsed.Command() == "doctor" {
			flags = append(flags, command.Flags...)
		}
	}
	return flags
}

// nearest returns the setting that a name misspells, if any. Case and separators count for nothing.
func nearest(name string, settings []string) (meant string) {
	letters := separators.Replace(strings.ToUpper(name))
	if !hasOurPrefix(letters) {
		return ""
	}
	fewest := 3
	for _, setting := range settings {
		right := separators.Replace(setting)
		slips := edlib.OSADamerauLevenshteinDistance(letters, right)
		if slips < fewest && (slips < 2 || len(right) > len(variablePrefix)+shortName) {
			meant, fewest = setting, slips
		}
	}
	return meant
}

// hasOurPrefix allows one slip: a second would make it another program's, such as HOTLINE.
func hasOurPrefix(letters string) bool {
	for length := len(variablePrefix) - 1; length <= min(len(letters), len(variablePrefix)+1); length++ {
		if edlib.OSADamerauLevenshteinDistance(letters[:length], variablePrefix) <= 1 {
			return true
		}
	}
	return false
}

// extended returns the setting to which a name adds a word, as HOOKLINE_RETENTION_DAYS does. Beside
// the setting itself such a name is someone's own, like HOOKLINE_API_KEY_OLD, and passes.
func extended(name string, settings, given []string) string {
	stem := name[:max(0, strings.LastIndexByte(name, '_'))]
	if slices.Contains(settings, stem) && !slices.Contains(given, strings.TrimSuffix(stem, "_FILE")) {
		return stem
	}
	return ""
}
