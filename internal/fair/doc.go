// Package fair shares resources out among tenants that do not trust each other.
//
// A [Share] has one rule: a tenant may take more only while it holds less than
// a multiple of what is still free. So whoever holds much stops first, there is
// room left for whoever comes next, and nobody needs to know how many tenants
// there are. A reserve keeps it so beside many greedy ones. Of those who wait, the tenant that holds least goes first, and
// equals take turns.
//
// Work is weighed before it starts. docs/architecture.md lists each resource with its rule.
//
// A [Cache] holds what is evicted rather than waited for, and takes from the tenant that holds most.
package fair
