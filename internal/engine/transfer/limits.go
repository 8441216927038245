package transfer

import (
	"errors"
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

const deviceFull = "the device is full, and every session takes an endpoint on the server's: " +
	"use fewer nodes, or fewer clients or sessions in a suite file, or --suite sweep"

// nameLimit adds to an error the limit that most likely caused it.
func nameLimit(info *fabric.Info, err error) error {
	errno := lifecycle.Errno(err)
	limit, locks := lockedLimit(info)
	_, fromProvider := errors.AsType[*fabric.Error](err)
	switch {
	case !fromProvider:
		return err
	case locks && (errno == syscall.ENOMEM || errno == syscall.EPERM) && fabric.OutOfResources() == "":
		return lifecycle.AtLimit(err, "raise "+lockedLimitText(limit))
	case errno == syscall.ENOSPC && !info.Quirks.Software:
		return lifecycle.AtLimit(err, deviceFull)
	}
	return lifecycle.SetupFailure(err)
}

// nameSilentLimit explains a connection that failed or never formed. Providers
// connect in the background, and do not say when that lacks a descriptor.
func nameSilentLimit(err error) error {
	if cause := lifecycle.CauseOf(err); cause != result.PeerLost && cause != result.Hang {
		return err
	}
	return lifecycle.AtLimit(err, fabric.OutOfDescriptors())
}
