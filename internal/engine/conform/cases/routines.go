package cases

import (
	"fmt"
	"slices"

	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// routines holds the families that are one routine in C. Their only word is its variant.
var routines = map[string]program.RoutineName{
	"connect/*":          "connect",
	"connect/ended/*":    "ended",
	"datagram/*":         "datagram",
	"counter/calls/*":    "counter",
	"threads/share/*":    "share",
	"threads/traffic/*":  "traffic",
	"life/early/*":       "early",
	"life/busy/*":        "busy",
	"life/order/*":       "order",
	"life/whole/*":       "whole",
	"getinfo/every/*":    "survey",
	"life/leak/*":        "leak",
	"av/*":               "av",
	"av/user-id/*":       "identify",
	"av/several/*":       "several",
	"av/service/*":       "service",
	"av/range/*":         "range",
	"life/taken/*":       "taken",
	"context/shared/*":   "shared",
	"context/scalable/*": "scalable",
	"getinfo/*":          "getinfo",
}

// routineOf is the routine that a case is, if any.
func routineOf(c catalog.Case) program.Routine {
	name, found := routines[c.Family]
	if !found {
		return program.Routine{}
	}
	return program.Routine{Name: name, Variant: c.Words[0]}
}

// CheckRoutines refuses a variant that no case has. A routine would pass it, having checked nothing.
func CheckRoutines(statements []program.Statement) error {
	for _, s := range statements {
		r, isRoutine := s.(program.Routine)
		if !isRoutine {
			continue
		}
		known := variantsOf(r.Name)
		if !slices.Contains(known, r.Variant) {
			return fmt.Errorf("variant of routine %s: %.40q is not one of %q", r.Name, r.Variant, known)
		}
	}
	return nil
}

func variantsOf(name program.RoutineName) (variants []string) {
	for _, c := range catalog.Cases() {
		r := routineOf(c)
		if r.Name == name && c.Setting == "" {
			variants = append(variants, r.Variant)
		}
	}
	return variants
}
