package service

import (
	"bytes"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

// introduction is the body of a client's first request.
type introduction struct {
	name []byte
	// base and rawKey open the client's memory under FI_MR_RAW.
	base   uint64
	rawKey []byte
}

// introductionHeader is the base, and the length of the name.
const introductionHeader = 12

func (i *introduction) encode() ([]byte, error) {
	b := le.AppendUint32(le.AppendUint64(nil, i.base), uint32(len(i.name)))
	b = append(append(b, i.name...), i.rawKey...)
	if headerSize+len(b) > longestMessage {
		return nil, lifecycle.Failf(result.Unsupported, "the endpoint's name and key have %d bytes, and a request holds %d", len(b), longestMessage-headerSize)
	}
	return b, nil
}

func parseIntroduction(b []byte) (introduction, error) {
	if len(b) < introductionHeader || int(le.Uint32(b[8:])) > len(b)-introductionHeader {
		return introduction{}, lifecycle.Failf(result.Corrupt, "its first request of %d bytes has no room for its name", len(b))
	}
	rest, length := bytes.Clone(b[introductionHeader:]), le.Uint32(b[8:])
	return introduction{name: rest[:length], base: le.Uint64(b), rawKey: rest[length:]}, nil
}
