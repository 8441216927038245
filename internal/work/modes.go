package work

import (
	"encoding/json"
	"slices"
	"strings"
)

// Modes is a set of ways in which a program may do its work.
type Modes uint8

// The modes, in the order of ModeNames.
const (
	Cancel Modes = 1 << iota
	Cacheless
	Contiguous
	Reregister
	Wait
	Pinned
)

// ModeNames spells each mode, as step names and suite files do.
var ModeNames = []string{"cancel", "cacheless", "contiguous", "reregister", "wait", "pinned"}

// ParseModes reads a set as fabtsuite spells one: "default", or "a,b".
func ParseModes(typed string) (Modes, error) {
	var modes Modes
	for _, word := range strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, err := Pick(word, append([]string{"default"}, ModeNames...)...)
		if err != nil {
			return 0, err
		}
		if name != "default" {
			modes |= 1 << slices.Index(ModeNames, name)
		}
	}
	return modes, nil
}

// Has reports whether the set holds the mode.
func (m Modes) Has(mode Modes) bool { return m&mode != 0 }

// Names lists the set's modes.
func (m Modes) Names() []string {
	names := []string{}
	for i, name := range ModeNames {
		if m.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON writes a list of names.
func (m Modes) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("[]"), nil
	}
	return json.Marshal(m.Names())
}

// UnmarshalJSON passes over the modes of a later release, whose documents must still open.
func (m *Modes) UnmarshalJSON(data []byte) error {
	*m = 0
	if string(data) == "[]" {
		return nil
	}
	var names []string
	err := json.Unmarshal(data, &names)
	for i, name := range ModeNames {
		if slices.Contains(names, name) {
			*m |= 1 << i
		}
	}
	return err
}
