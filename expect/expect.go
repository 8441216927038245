// Package expect carries the shipped file of known failures into fabtrun, so that no install can lack it.
package expect

import _ "embed"

// Known is the text of known-provider-bugs.yaml.
//
//go:embed known-provider-bugs.yaml
var Known string
