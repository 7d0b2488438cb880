package main

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// dashedName is like "-Hn2x", as one in 64 random ids is. It is neither a short flag alone nor a long one.
var dashedName = regexp.MustCompile(`^-[^-].`)

// dashedValues lets a flag's text be a dashedName. Kong's own option would also take the next flag for a value that was left out.
func dashedValues() kong.Option {
	return kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		if text, _ := ctx.Scan.Peek().Value.(string); dashedName.MatchString(text) {
			target.SetString(ctx.Scan.Pop().String())
			return nil
		}
		return ctx.Scan.PopValueInto("string", target.Addr().Interface())
	}))
}

// explainDashes adds the remedy where an argument may have been taken for flags.
func explainDashes(err error, args []string) error {
	if err == nil || slices.Contains(args, "--") {
		return err
	}
	for i, arg := range args {
		if dashedName.MatchString(arg) && (i == 0 || !strings.HasPrefix(args[i-1], "-") || strings.Contains(err.Error(), "unknown flag "+arg[:2])) {
			return fmt.Errorf(`%w: if an argument starts with "-", give the flags first, then "--", then the arguments`, err)
		}
	}
	return err
}
