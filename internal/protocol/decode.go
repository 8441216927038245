package protocol

import "github.com/segmentio/encoding/json"

// Decode reads a message. The standard decoder would be much of a large sweep's work.
func Decode[M Status | Orders](data []byte) (M, error) {
	var message M
	err := json.Unmarshal(data, &message)
	return message, err
}
