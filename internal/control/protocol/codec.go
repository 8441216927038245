package protocol

import "github.com/segmentio/encoding/json" // the standard one would be much of a large sweep's work

// Encode writes a message.
func Encode[M Status | Orders](message *M) ([]byte, error) { return json.Marshal(message) }

// Decode reads one.
func Decode[M Status | Orders](data []byte) (M, error) {
	var message M
	err := json.Unmarshal(data, &message)
	return message, err
}
