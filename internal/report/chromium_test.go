//go:build slow

package report

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"fabt/internal/result"
)

// The page is inspected for its verdict, its width, its contrast and anything that it loads.
func TestPageInChromium(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("there is no chromium on PATH; make test-report installs it")
	}
	perf := render(t, "html", compared(t, perfRun(1, 8, 1.4), perfRun(2, 8, 1)), Options{History: history(5)})
	wild := render(t, "html", hostileRun(), Options{History: []*result.Document{hostileRun()}})
	variants := render(t, "html", providerRun(), Options{})
	regressed := render(t, "html", regressedRun(t), Options{})
	for _, scheme := range []struct{ name, setting string }{{"dark", "0"}, {"light", "1"}} {
		for page, verdict := range map[string]string{perf: "PASS", wild: "FAIL", variants: "FAIL", regressed: "FAIL"} {
			if got, want := inspect(t, page, scheme.setting), scheme.name+"; opens with "+verdict; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func inspect(t *testing.T, page, scheme string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "page.html"), []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// It runs as root in CI, which needs --no-sandbox. No name resolves, so it reaches no network.
	browser := exec.CommandContext(ctx, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+filepath.Join(dir, "profile"), "--allow-file-access-from-files",
		"--blink-settings=preferredColorScheme="+scheme, "--dump-dom", "file://"+filepath.Join(dir, "inspect.html"))
	browser.WaitDelay = 10 * time.Second
	dom, err := browser.Output()
	found := regexp.MustCompile(`(?s)<pre id="findings">(.*?)</pre>`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("%v:\n%s", err, dom)
	}
	return string(found[1])
}
