// Package upkeep looks after the database: retention, the rollup of statistics,
// the rebuild of the projections, and the examination that `hookline doctor` shows.
//
// Removal, by age or with a tenant, keeps to one rule: after each step the
// projections equal the fold of the facts that remain. [Verify] checks just that.
package upkeep
