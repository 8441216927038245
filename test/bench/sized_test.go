//go:build bench

package bench

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// ours measures one statistic of half a second's transfer.
func ours(t *testing.T, provider, flags string, pick func(result.Stats) float64) func() float64 {
	return func() float64 {
		_, put := pair(t, provider, "", "--duration 0.5 "+flags)
		return pick(put.Stats)
	}
}

func megabytes(s result.Stats) float64 { return s.BytesPerSecond / 1e6 }

func freePort(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close() //nolint:errcheck // nothing was written
	return l.Addr().(*net.TCPAddr).Port
}

// awaitListener waits until a port is open. Connecting to find out would use up the server.
func awaitListener(t *testing.T, port int) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			sockets, _ := os.ReadFile(file) // IPv6 may be absent
			for line := range strings.Lines(string(sockets)) {
				if f := strings.Fields(line); strings.HasSuffix(f[1], fmt.Sprintf(":%04X", port)) && f[3] == "0A" {
					return
				}
			}
		}
	}
	t.Fatal("the peer's server never listened")
}

// peer measures one column of a libfabric test program, times scale. It is nil
// unless FABT_FABTESTS_DIR names the programs' folder.
func peer(t *testing.T, provider, program, flags, column string, scale float64) func() float64 {
	dir := os.Getenv("FABT_FABTESTS_DIR")
	if dir == "" {
		return nil
	}
	return func() float64 {
		port, path := freePort(t), filepath.Join(dir, program)
		serverFlags, clientFlags := fmt.Sprint(" -E=", port), fmt.Sprint(" -E=", port)
		if program == "fi_pingpong" {
			serverFlags, clientFlags = fmt.Sprint(" -B ", port), fmt.Sprint(" -P ", port)
		}
		env, common := programs.With("FI_TCP_IFACE=lo", "FI_PROVIDER="+provider).Env, "-e rdm -p "+provider+" "+flags
		server := rig.Command(t, env, path, strings.Fields(common+serverFlags)...)
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		awaitListener(t, port)
		out, err := rig.Command(t, env, path, strings.Fields(common+clientFlags+" 127.0.0.1")...).Output()
		if err != nil || server.Wait() != nil {
			t.Fatalf("%s %s failed: %v\n%s", program, common, err, out)
		}
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		heads, values := strings.Fields(lines[len(lines)-2]), strings.Fields(lines[len(lines)-1])
		value, err := strconv.ParseFloat(values[slices.Index(heads, column)], 64)
		if err != nil {
			t.Fatal(err)
		}
		return value * scale
	}
}

func rmaBandwidth(t *testing.T, provider, flags string, scale float64) func() float64 {
	return peer(t, provider, "fi_rma_bw", "-o writedata "+flags, "MB/sec", scale)
}

var providers = []string{"tcp", "shm"}

func TestBandwidth(t *testing.T) {
	verifiedShare := map[string]float64{"tcp": 0.85, "shm": 0.6}
	for _, provider := range providers {
		for _, size := range []int{64 << 10, 1 << 20} {
			t.Run(fmt.Sprint(provider, "-", size), func(t *testing.T) {
				name, flags := fmt.Sprintf("%s %d KiB, MB/s: ", provider, size>>10), fmt.Sprint("--size ", size)
				var checked func() float64
				if size == 1<<20 {
					checked = rmaBandwidth(t, provider, fmt.Sprintf("-S %d -I 64 -v", size), 1)
				}
				f := interleave(
					rmaBandwidth(t, provider, fmt.Sprintf("-S %d -I %d", size, (2<<30)/size), 1),
					ours(t, provider, flags+" --verify none", megabytes), ours(t, provider, flags, megabytes), checked,
				)
				compare(name+"unverified / fi_rma_bw", f[1], f[0], atLeast(1))
				compare(name+"verified / fi_rma_bw", f[2], f[0], atLeast(verifiedShare[provider]))
				compare(name+"verified / unverified", f[2], f[1], atLeast(verifiedShare[provider]))
				if size == 1<<20 {
					compare(name+"verified / fi_rma_bw -v", f[2], f[3], atLeast(10))
				}
			})
		}
	}
}

var iterations = map[string]int{"tcp": 50_000, "shm": 1_000_000}

func TestMessageRate(t *testing.T) {
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			flags := fmt.Sprint("-S 64 -I ", iterations[provider])
			f := interleave(
				ours(t, provider, "--size 64 -g", func(s result.Stats) float64 { return s.OpsPerSecond / 1e3 }),
				peer(t, provider, "fi_rma_bw", flags, "MB/sec", 1e3/64), rmaBandwidth(t, provider, flags, 1e3/64),
			)
			compare(provider+" 64 B, 1000/s: verified / fi_rma_bw -o write", f[0], f[1], atLeast(0.9))
			compare(provider+" 64 B, 1000/s: verified / fi_rma_bw", f[0], f[2], atLeast(0.9))
		})
	}
}

func TestLatency(t *testing.T) {
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			f := interleave(
				ours(t, provider, "--latency --size 8", func(s result.Stats) float64 { return s.Latency.P50 * 1e6 }),
				peer(t, provider, "fi_pingpong", fmt.Sprint("-S 8 -I ", iterations[provider]/2), "usec/xfer", 2),
			)
			compare(provider+" 8 B, round trip µs: ours / fi_pingpong", f[0], f[1], atMost(1.1))
		})
	}
}
