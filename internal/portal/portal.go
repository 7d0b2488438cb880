// Package portal reads the settings by which a company makes the portal its own: how it looks, and which sites may embed it.
package portal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hookline/hookline/engine"
)

// Options are the settings as they were written. Any may be empty.
type Options struct {
	Name, Logo, Color, ReturnURL, Origins string
}

// Settings are those of the installation. The zero value is a portal without a company's name, which nobody may embed.
type Settings struct {
	Name      string
	Logo      Logo
	Colors    *Colors
	ReturnURL string
	Origins   Origins
}

// Title is what customers see as the portal's name.
func (s *Settings) Title() string { return cmp.Or(s.Name, "Webhooks") }

// Read checks the options and loads the logo. Its errors name the variables.
func Read(o Options) (Settings, error) {
	s := Settings{Name: o.Name, ReturnURL: o.ReturnURL}
	var logoErr, colorErr, originsErr error
	s.Logo, logoErr = readLogo(o.Logo)
	s.Colors, colorErr = parseColors(o.Color)
	s.Origins, originsErr = parseOrigins(o.Origins)
	return s, errors.Join(
		engine.ValidateLabel("HOOKLINE_PORTAL_NAME", o.Name), engine.ValidateReturnURL("HOOKLINE_PORTAL_RETURN_URL", o.ReturnURL),
		named("HOOKLINE_PORTAL_LOGO", logoErr), named("HOOKLINE_PORTAL_COLOR", colorErr), named("HOOKLINE_PORTAL_ORIGINS", originsErr))
}

func named(variable string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", variable, err)
}
