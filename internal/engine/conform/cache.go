package conform

import (
	"os"

	"fabt/internal/fabric"
)

// cacheSwitches each turn off a cache of registrations or keys, when they are 0.
var cacheSwitches = []string{
	"FI_MR_CACHE_MAX_COUNT", "FI_EFA_MR_CACHE_ENABLE", "FI_OPX_TID_REUSE_ENABLE", "FI_CXI_PROV_KEY_CACHE",
}

// cacheMonitor must go with the cache: cxi opens no domain if a named monitor is not running.
const cacheMonitor = "FI_MR_CACHE_MONITOR"

// turnCachesOff must precede the process's first fi_getinfo.
func turnCachesOff() error {
	for _, name := range cacheSwitches {
		if os.Getenv(name) == "0" {
			continue
		}
		fabric.NoteChange(name, "0")
		if err := os.Setenv(name, "0"); err != nil {
			return err
		}
	}
	if _, named := os.LookupEnv(cacheMonitor); !named {
		return nil
	}
	fabric.NoteChange(cacheMonitor, "")
	return os.Unsetenv(cacheMonitor)
}
