package result

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Mask stands for a secret value. It is the same for all, since a digest of a short key would give the key away.
const Mask = "(masked)"

var (
	secretName = regexp.MustCompile(`(?i)KEY(S|ID|\d*)(_|$)|AUTH|SECRET|TOKEN|UUID|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|_(PASS|PWD|PSK|CREDS?)(_|$)`)
	// aboutSecrets ends a name that only tunes how keys are used. A partition key is public.
	aboutSecrets = regexp.MustCompile(`(?i)_(CACHE|SIZE|LEN|LENGTH|COUNT|MAX|TIMEOUT|FILE|PATH|DIR|PKEY)$`)
	// secretValue is a UUID, or 128 bits or more in hex, under any name.
	secretValue = regexp.MustCompile(`(?i)^(0x)?[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8,}$`)
	switches    = []string{"", "0", "1", "yes", "no", "true", "false", "on", "off"}
	// assignment finds NAME=value as a shell, a log or a message spells it.
	assignment = regexp.MustCompile(`\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)=("[^"\n]*"|'[^'\n]*'|[^\s'"]+)`)
)

// IsSecret reports whether a variable's value looks like a key, token or password.
func IsSecret(name, value string) bool {
	named := secretName.MatchString(name) && !aboutSecrets.MatchString(name) && !slices.Contains(switches, strings.ToLower(value))
	return named || secretValue.MatchString(value)
}

// MaskEnv returns env with its secret values masked, and leaves env as it is.
func MaskEnv(env map[string]string) map[string]string {
	masked := maps.Clone(env)
	for name, value := range env {
		if IsSecret(name, value) {
			masked[name] = Mask
		}
	}
	return masked
}

// Secrets finds the secret values of some environments in free text. The zero value knows only NAME=value.
type Secrets struct{ known []secret }

type secret struct {
	name, value string
	spellings   *regexp.Regexp
}

// leastDistinct is the length from which a value is unlikely to stand in a text by chance.
const leastDistinct = 6

// Add learns the secrets of an environment.
func (s *Secrets) Add(env map[string]string) {
	for name, joined := range env {
		for value := range strings.SplitSeq(joined, valueSeparator) {
			seen := slices.ContainsFunc(s.known, func(k secret) bool { return k.name == name && k.value == value })
			if seen || value == Mask || !IsSecret(name, value) {
				continue
			}
			s.known = append(s.known, secret{name, value, spellings(value)})
			// One secret may be part of another.
			slices.SortFunc(s.known, func(a, b secret) int { return cmp.Or(len(b.value)-len(a.value), cmp.Compare(a.name, b.name)) })
		}
	}
}

// spellings matches a value bare and as a shell or Go quotes it. It is nil for one too long to compile.
func spellings(value string) *regexp.Regexp {
	quoted := strconv.Quote(value)
	forms := []string{strings.ReplaceAll(value, "'", `'"'"'`), quoted[1 : len(quoted)-1], value}
	for i := range forms {
		forms[i] = regexp.QuoteMeta(strings.ToValidUTF8(forms[i], "\uFFFD"))
	}
	pattern := "(?i:" + strings.Join(forms, "|") + ")"
	if len(value) < leastDistinct {
		pattern = `(?:\b|^)` + pattern + `(?:\b|$)`
	}
	compiled, _ := regexp.Compile(pattern)
	return compiled
}

// Mask masks the secrets in a text. A short one counts only in a line that names its variable.
func (s *Secrets) Mask(text string) string {
	for _, k := range s.known {
		switch {
		case k.spellings == nil:
			text = strings.ReplaceAll(text, k.value, Mask)
		case len(k.value) >= leastDistinct:
			text = k.spellings.ReplaceAllLiteralString(text, Mask)
		case strings.Contains(text, k.name):
			text = k.maskBesideName(text)
		}
	}
	if !strings.Contains(text, "=") {
		return text
	}
	return assignment.ReplaceAllStringFunc(text, func(found string) string {
		name, value, _ := strings.Cut(found, "=")
		if value == inherited(name) || strings.HasPrefix(value, Mask) || !IsSecret(name, strings.Trim(value, `'",;.`)) {
			return found
		}
		return name + "=" + Mask
	})
}

func (k secret) maskBesideName(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.Contains(line, k.name) {
			lines[i] = k.spellings.ReplaceAllLiteralString(line, Mask)
		}
	}
	return strings.Join(lines, "\n")
}

// inherited is what a shell expands to the reader's own value, or refuses without one.
func inherited(name string) string { return `"${` + name + `:?}"` }

// maskCommand keeps a command fit to paste.
func (s *Secrets) maskCommand(command string) string {
	var long Secrets // a short secret may equal a seed or a size
	for _, k := range s.known {
		if shellescape.Quote(k.name) == k.name {
			command = strings.ReplaceAll(command, " "+shellescape.Quote(k.name+"="+k.value)+" ", " "+k.name+"="+inherited(k.name)+" ")
		}
		if len(k.value) >= leastDistinct {
			long.known = append(long.known, k)
		}
	}
	return long.Mask(command)
}

// maskTail also masks the rest of a secret that the start of a log's tail has cut.
func (s *Secrets) maskTail(tail string) string {
	tail = s.Mask(tail)
	for _, k := range s.known {
		for at := 1; at+leastDistinct <= len(k.value); at++ {
			rest, found := strings.CutPrefix(tail, k.value[at:])
			if found {
				return Mask + rest
			}
		}
	}
	return tail
}
