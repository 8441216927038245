package cli

import (
	"github.com/urfave/cli/v2"

	"fabt/internal/work"
	"fabt/internal/work/suite"
)

const measuring = "Measuring speed"

func shapeFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(measuring, "op", "make perf a table of the operations `A,B`: write, read, send, tagged (default write,read)"),
		textFlag(measuring, "size", "make perf a table of the `SIZES`, such as 8,64k, or 8..4MiB for every doubling"),
		switchFlag(measuring, "bidirectional", "make perf a table whose bandwidths flow both ways at once"),
		textFlag(measuring, "sessions", "measure bandwidth with `N|auto` sessions; auto adds them until it stops rising (default: auto on hardware, else 1)"),
		textFlag(measuring, "verify", "check every byte of the payload, or none: `full|none` (default full)"),
	}
}

// shape reads the flags that change a suite's steps.
func (r *reader) shape() *suite.Shape {
	shape := &suite.Shape{Bidirectional: r.Bool("bidirectional")}
	r.read("op", work.Value{Set: shape.SetOps})
	r.read("size", work.Value{Set: shape.SetSizes})
	r.read("sessions", suite.SessionsValue(&shape.Sessions, &shape.Auto))
	var spec work.Spec
	r.read("verify", work.Verify(&spec))
	shape.Unverified = bool(spec.Unverified)
	return shape
}
