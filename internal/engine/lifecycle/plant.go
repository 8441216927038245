//go:build faults

package lifecycle

import (
	"fmt"
	"os"
	"slices"
	"time"

	"fabt/internal/fabric"
)

// Planted is the fault that this build commits, on the side where it can.
var Planted = os.Getenv("FABT_PLANT")

// LateBy is how long after its faked completion an operation is really posted.
const LateBy = 500 * time.Millisecond

// plants are those that both a transfer and a service have. The last two are no faults, but test doubles.
var plants = []string{
	"flip-byte", "drop-write", "repeat-block", "overrun", "stale-buffer", "lose-completion",
	"double-completion", "early-completion", "leak", "no-domain", "mr-endpoint", "mr-endpoint-unannounced",
}

// OpenPlanted opens a domain as the planted double, if there is one. own has the caller's further plants.
func OpenPlanted(info *fabric.Info, own []string) (*fabric.Domain, error) {
	known := slices.Concat(plants, fabric.Breakdowns, own)
	if Planted != "" && !slices.Contains(known, Planted) {
		return nil, fmt.Errorf("FABT_PLANT=%q is none of %q", Planted, known)
	}
	return fabric.OpenDouble(info, Planted)
}
