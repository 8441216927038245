package transfer

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text"
)

// lockedLimit is the memory that registrations may pin, if there is a limit.
func lockedLimit(info *fabric.Info) (int64, bool) {
	var limit unix.Rlimit
	if info.Quirks.Software || unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return 0, false
	}
	var caps [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &caps[0])
	return int64(limit.Cur), err != nil || caps[0].Effective&(1<<unix.CAP_IPC_LOCK) == 0
}

func lockedLimitText(limit int64) string {
	return fmt.Sprintf("the locked-memory limit of %s (ulimit -l)", text.FormatSize(limit))
}

// checkLocked refuses buffers that could never be registered.
func checkLocked(info *fabric.Info, need int64) error {
	if limit, ok := lockedLimit(info); ok && need > limit {
		return lifecycle.Failf(result.Limit, "%d bytes of buffers exceed %s", need, lockedLimitText(limit))
	}
	return nil
}

// nameLimit adds to an error the limit that most likely caused it.
func nameLimit(info *fabric.Info, err error) error {
	switch lifecycle.Errno(err) {
	case syscall.EMFILE:
		return lifecycle.Failf(result.Limit, "%w: raise the limit on open files (ulimit -n)", err)
	case syscall.ENOMEM, syscall.EPERM:
		if limit, ok := lockedLimit(info); ok {
			return lifecycle.Failf(result.Limit, "%w: raise %s", err, lockedLimitText(limit))
		}
	}
	return err
}
