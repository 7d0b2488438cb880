// Package setup turns settings into what they name: keys, databases and limits.
// The root package starts an engine with it, and commands such as migrate and
// doctor use it to find what that engine would. Its errors name the variables.
package setup
