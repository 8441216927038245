//go:build slow

package sweep

import (
	"fmt"
	"testing"
)

func TestRandomFaultsAtLength(t *testing.T) {
	for nodes, seeds := range map[int]int{4: 2000, 5: 2000, 6: 2000, 8: 2000, 9: 2000, 16: 1000, 64: 100, 255: 10, 1024: 4} {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) {
			t.Parallel()
			checkRandomFaults(t, nodes, upTo(seeds)...)
		})
	}
}

func TestFaultsInLargeFabrics(t *testing.T) {
	for nodes, seeds := range map[int]int{16: 350, 32: 140, 64: 70, 256: 14, 1024: 7} {
		t.Run(fmt.Sprint("all/", nodes), func(t *testing.T) {
			t.Parallel()
			checkFabrics(t, nodes, seeds, false)
		})
	}
	for nodes, seeds := range map[int]int{16: 350, 64: 350, 256: 70, 1024: 28} {
		t.Run(fmt.Sprint("auto/", nodes), func(t *testing.T) {
			t.Parallel()
			checkFabrics(t, nodes, seeds, true)
		})
	}
}
