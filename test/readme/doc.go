// Package readme runs the commands that the README shows, word for word. Variables only
// shorten them. Those that need a build, a cluster or time run in the lab, under the tag cluster.
package readme
