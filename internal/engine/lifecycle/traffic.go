package lifecycle

import (
	"syscall"

	"fabt/internal/fabric"
	"fabt/internal/result"
)

// TrafficFailure classifies the error of a post or a completion.
func TrafficFailure(err error) error {
	switch Errno(err) {
	case syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ECONNABORTED, syscall.ENOTCONN, syscall.EPIPE,
		syscall.ESHUTDOWN, syscall.ETIMEDOUT, syscall.EHOSTUNREACH, syscall.EHOSTDOWN, syscall.ENETUNREACH,
		syscall.ENETDOWN, syscall.ECANCELED, syscall.EIO, syscall.EREMOTEIO, syscall.ESRCH, syscall.ENOENT:
		return Failf(result.PeerLost, "lost the peer: %w", err)
	case syscall.ENOSPC:
		// No post fills a disk. psm3 says this when a peer has stopped emptying its queue.
		return Failf(result.PeerLost, "the provider has no room for more to the peer, which has gone or does not keep up: %w", err)
	case syscall.ENOSYS, syscall.EOPNOTSUPP:
		return Failf(result.Violation, "the provider lacks a call that it advertises: %w", err)
	case syscall.Errno(fabric.ErrTruncated), syscall.EMSGSIZE:
		return Failf(result.Violation, "oversized message: %w", err)
	}
	if Exhausted(err) {
		return Failf(result.Limit, "%w", err)
	}
	return Failf(result.Violation, "%w", err)
}
