// Package failures knows which background work keeps failing.
//
// Such work has no caller to tell, and tries again for ever. So it reports each try to a
// [Board], which writes the log, and from which the metric, its alerts and doctor read.
package failures
