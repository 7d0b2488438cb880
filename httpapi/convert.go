package httpapi

import "github.com/hookline/hookline/engine"

// showID shows an id that is unset as "".
func showID[Shown ~string, K engine.Prefixer](id engine.ID[K]) Shown {
	if id.IsZero() {
		return ""
	}
	return Shown(id.String())
}

// convertEach keeps nil apart from an empty list.
func convertEach[To, From ~string](list []From) []To {
	if list == nil {
		return nil
	}
	return showEach(list, func(item From) To { return To(item) })
}
