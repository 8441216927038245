package transfer

import (
	"cmp"

	"fabt/internal/engine/wire"
	"fabt/internal/work"
)

// classicSpec is what a C client gets. It overflows at 64 waiting vectors,
// so the window is half of that.
var classicSpec = work.Spec{Op: work.Write, Bytes: work.ClassicBytes, Depth: wire.Tags / 2 * wire.ClassicVector / len(classicSizes)}

// classicOnly reports whether a C server's fixed exchange is what was asked for.
func classicOnly(asked work.Spec) bool {
	asked.Op, asked.Bytes = cmp.Or(asked.Op, work.Write), cmp.Or(asked.Bytes, work.ClassicBytes)
	return asked == work.Spec{Op: work.Write, Bytes: work.ClassicBytes, CutAfter: asked.CutAfter, Seed: asked.Seed, Modes: asked.Modes, Sessions: asked.Sessions}
}
