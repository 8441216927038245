package cases

import "fabt/internal/work/program"

// carrier is the kind of message for a case that any kind would serve.
func (t *trial) carrier(usual kind) kind {
	for _, k := range []kind{usual, msg, tagged} {
		if t.lacks&k.class == 0 {
			return k
		}
	}
	return usual // opening a port will say what is missing
}

// messages lists the kinds of message for a case that tries each that there is.
func (t *trial) messages() []kind {
	first, second := t.carrier(msg), t.carrier(tagged)
	if first != second {
		return []kind{first, second}
	}
	t.cannotCheck((t.lacks &^ program.RMA).String(), "the provider does not offer it")
	return []kind{first}
}

// messageCaps are the capabilities that messages needs.
func (t *trial) messageCaps() (caps program.Caps) {
	for _, k := range t.messages() {
		caps |= k.class
	}
	return caps
}
