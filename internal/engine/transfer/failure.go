package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

// errAborted is the failure of sessions that their own process stops. The
// process knows why, so this never becomes the outcome.
var errAborted = lifecycle.Failf(result.Cancelled, "stopped")
