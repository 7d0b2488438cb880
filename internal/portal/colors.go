package portal

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
)

// Color is red, green and blue.
type Color [3]byte

// Colors are a company's, for the light and the dark theme.
type Colors struct{ Light, Dark Color }

var black, white = Color{}, Color{255, 255, 255}

// legible is the contrast that WCAG asks of text.
const legible = 4.5

func parseColors(text string) (*Colors, error) {
	if text == "" {
		return nil, nil
	}
	wrong := fmt.Errorf(`%q is not a colour, or one for each theme: write it as "#0a7d55" or "#0a7d55,#5fd0a5"`, text)
	var colors []Color
	for _, given := range splitList(text) {
		digits := strings.TrimPrefix(given, "#")
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		channels, err := hex.DecodeString(digits)
		if err != nil || len(channels) != len(Color{}) {
			return nil, wrong
		}
		colors = append(colors, Color(channels))
	}
	if len(colors) == 0 || len(colors) > 2 {
		return nil, wrong
	}
	return &Colors{Light: colors[0], Dark: colors[len(colors)-1]}, nil
}

func (c Color) String() string { return "#" + hex.EncodeToString(c[:]) }

// Ink returns black or white, whichever reads better on the colour.
func (c Color) Ink() Color {
	if c.contrast(white) >= legible {
		return white
	}
	return black
}

// LegibleOn returns the colour, made as much darker or lighter as text on the background needs.
func (c Color) LegibleOn(background Color) Color {
	const steps = 50
	shade, end := c, background.Ink()
	for step := 1; step <= steps && shade.contrast(background) < legible; step++ {
		for i := range shade {
			shade[i] = byte((int(c[i])*(steps-step) + int(end[i])*step) / steps)
		}
	}
	return shade
}

func (c Color) contrast(other Color) float64 {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a/b, b/a)
}

func (c Color) luminance() (sum float64) {
	for i, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
		if value := float64(c[i]) / 255; value <= 0.04045 {
			sum += weight * value / 12.92
		} else {
			sum += weight * math.Pow((value+0.055)/1.055, 2.4)
		}
	}
	return sum
}
