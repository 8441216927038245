package transfer

import (
	"errors"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// mappedKey serves the stream from an offset until that of the next.
type mappedKey struct {
	key  uint64
	from int64
}

// keyring holds the peer's raw keys that an initiator has mapped, oldest first.
// It stays empty where keys are not raw.
type keyring struct {
	domain      *fabric.Domain
	ring        []mappedKey
	first, last int
}

func (k *keyring) at(n int) *mappedKey { return &k.ring[n%len(k.ring)] }

// add maps the key of the buffers from that offset on.
func (k *keyring) add(raw wire.RawKey, from int64) error {
	if k.last-k.first == len(k.ring) {
		return lifecycle.Failf(result.Violation, "the peer sent more than %d keys at once", len(k.ring))
	}
	key, err := k.domain.MapKey(raw.Base, raw.Key)
	if err != nil {
		return lifecycle.TrafficFailure(err)
	}
	*k.at(k.last) = mappedKey{key, from}
	k.last++
	return nil
}

// apply gives a vector's buffers the newest key.
func (k *keyring) apply(vector wire.Vector) error {
	if k.last == 0 && vector.Count() > 0 {
		return lifecycle.Failf(result.Violation, "the peer advertised buffers before any key")
	}
	for n := range vector.Count() {
		vector.SetKey(n, k.at(k.last-1).key)
	}
	return nil
}

// release unmaps the keys that no operation beyond offset can have.
func (k *keyring) release(offset int64) error {
	for k.last-k.first > 1 && k.at(k.first+1).from <= offset {
		if err := k.unmapOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (k *keyring) unmapOldest() error {
	k.first++
	if err := k.domain.UnmapKey(k.at(k.first - 1).key); err != nil {
		return lifecycle.Failf(result.Leak, "%w", err)
	}
	return nil
}

// close unmaps the rest, unless a failure has left operations with them.
func (k *keyring) close(inUse bool) (err error) {
	for ; inUse && k.first < k.last; k.first++ {
		k.domain.AbandonKey()
	}
	for k.first < k.last {
		err = errors.Join(err, k.unmapOldest())
	}
	return err
}
