//go:build bench

package bench

import (
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/test/transfer/rig"
)

// runTime is how long each side of a comparison moves data, after its warm-up.
const runTime = 270 * time.Millisecond

// ours measures one statistic of a transfer.
func ours(t *testing.T, provider, flags string, pick func(result.Stats) float64) func() float64 {
	return func() float64 {
		_, put := pair(t, provider, "", fmt.Sprint("--duration ", runTime*10/9, " ", flags))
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

// fabtest runs one of libfabric's test programs, and returns its megabytes a second.
func fabtest(t *testing.T, provider, program, flags string) float64 {
	port, path := freePort(t), filepath.Join(os.Getenv("FABT_FABTESTS_DIR"), program)
	env := programs.With("FI_TCP_IFACE=lo", "FI_PROVIDER="+provider).Env
	args := strings.Fields(fmt.Sprintf("-e rdm -p %s %s -E=%d", provider, flags, port))
	server := rig.Command(t, env, path, args...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	awaitListener(t, port)
	out, err := rig.Command(t, env, path, append(args, "127.0.0.1")...).Output()
	if err != nil || server.Wait() != nil {
		t.Fatalf("%s %s failed: %v\n%s", program, args, err, out)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	heads, values := strings.Fields(lines[len(lines)-2]), strings.Fields(lines[len(lines)-1])
	value, err := strconv.ParseFloat(values[slices.Index(heads, "MB/sec")], 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// peer measures megabytes a second, over as many iterations as last for runTime.
// It is nil unless FABT_FABTESTS_DIR names the programs' folder.
func peer(t *testing.T, provider, program, flags string, size int) func() float64 {
	if os.Getenv("FABT_FABTESTS_DIR") == "" {
		return nil
	}
	run := func(iterations int) float64 {
		return fabtest(t, provider, program, fmt.Sprintf("%s -S %d -w 64 -I %d", flags, size, iterations))
	}
	perSecond := run(min(20_000, (128<<20)/size)) * 1e6 / float64(size)
	iterations := max(int(perSecond*runTime.Seconds()), 128)
	return func() float64 { return run(iterations) }
}

var (
	providers = []string{"tcp", "shm"}
	sizes     = []int{64, 4 << 10, 64 << 10, 1 << 20}
	windows   = []int{2, 16, 64}
)

// bandwidth compares our verified operation with the peer's unverified one, at the window that suits it best.
func bandwidth(t *testing.T, op, program, flags string) {
	var logSum, cells float64
	for _, provider := range providers {
		for _, size := range sizes {
			t.Run(fmt.Sprint(provider, "-", size), func(t *testing.T) {
				measurements := []func() float64{ours(t, provider, fmt.Sprintf("--op %s -g --size %d", op, size), megabytes)}
				for _, window := range windows {
					measurements = append(measurements, peer(t, provider, program, fmt.Sprint(flags, " -W ", window), size))
				}
				f := interleave(measurements...)
				best := 1
				for n := range windows {
					if len(f[n+1]) > 0 && f[n+1].median() > f[best].median() {
						best = n + 1
					}
				}
				name := fmt.Sprintf("%s %s %s, MB/s: ours / %s -W %d", provider, op, text.FormatSize(int64(size)), program, windows[best-1])
				compare(name, f[0], f[best], atLeast(0.75))
				if len(f[best]) > 0 {
					logSum, cells = logSum+math.Log(f[0].median()/f[best].median()), cells+1
				}
			})
		}
	}
	if cells > 0 {
		state(fmt.Sprintf("%s, geometric mean of %.0f ratios", op, cells), figure{math.Exp(logSum / cells)}, atLeast(1))
	}
}

func TestWrite(t *testing.T) { bandwidth(t, "write", "fi_rma_bw", "-o writedata") }

func TestTagged(t *testing.T) { bandwidth(t, "tagged", "fi_rdm_tagged_bw", "") }

// Both figures are means: the peer prints no other, and a median would leave our slow trips out.
func TestPingPong(t *testing.T) {
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			f := interleave(
				ours(t, provider, "--op send --latency --size 8", func(s result.Stats) float64 { return 1e6 / s.OpsPerSecond }),
				roundTrip(peer(t, provider, "fi_rdm_pingpong", "", 8), 8),
			)
			compare(provider+" send 8 B, round trip µs: ours / fi_rdm_pingpong", f[0], f[1], atMost(1.2))
		})
	}
}

// roundTrip turns the megabytes a second of both directions into microseconds, of which the peer prints too few digits.
func roundTrip(megabytes func() float64, size float64) func() float64 {
	if megabytes == nil {
		return nil
	}
	return func() float64 { return 2 * size / megabytes() }
}
