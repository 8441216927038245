package transfer

import (
	"syscall"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// trafficFailure classifies the error of a post or a completion.
func trafficFailure(err error) error {
	switch lifecycle.Errno(err) {
	case syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ECONNABORTED, syscall.ENOTCONN, syscall.EPIPE,
		syscall.ESHUTDOWN, syscall.ETIMEDOUT, syscall.EHOSTUNREACH, syscall.EHOSTDOWN, syscall.ENETUNREACH,
		syscall.ENETDOWN, syscall.ECANCELED, syscall.EIO, syscall.EREMOTEIO, syscall.ESRCH, syscall.ENOENT:
		return lifecycle.Failf(result.PeerLost, "lost the peer: %w", err)
	case syscall.ENOSPC:
		// No post fills a disk. psm3 says this when a peer has stopped emptying its queue.
		return lifecycle.Failf(result.PeerLost, "the provider has no room for more to the peer, which has gone or does not keep up: %w", err)
	case syscall.ENOSYS, syscall.EOPNOTSUPP:
		return lifecycle.Failf(result.Violation, "the provider lacks a call that it advertises: %w", err)
	case syscall.Errno(fabric.ErrTruncated), syscall.EMSGSIZE:
		return lifecycle.Failf(result.Violation, "oversized message: %w", err)
	}
	if lifecycle.Exhausted(err) {
		return lifecycle.Failf(result.Limit, "%w", err)
	}
	return lifecycle.Failf(result.Violation, "%w", err)
}

// errAborted is the failure of sessions that their own process stops. The
// process knows why, so this never becomes the outcome.
var errAborted = lifecycle.Failf(result.Cancelled, "stopped")
