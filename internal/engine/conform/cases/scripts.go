package cases

import (
	"errors"
	"fmt"

	"fabt/internal/work/catalog"
)

// script is a case, ready to run.
type script func(*trial)

// family turns a case's words into its script.
type family func(words []string) (script, error)

// families holds the script of each family in the catalog, but for the routines.
var families = map[string]family{
	"option/*/*/*":               with3(optionCalls, optionSets, moments, useOptions),
	"option/min-multi-recv/kept": plain(optionKept),
	"option/default-flags/*":     with(moments, defaultFlags),

	"address/insert/*/*/*":         with3(insertions, kinds, addressing, insertLate),
	"address/insert/before-enable": plain(insertBeforeEnable),
	"address/insert/beyond-count":  plain(insertBeyondCount),
	"address/remove/*/*":           with2(removals, profiles, onRoute),
	"address/remove/index-reused":  plain(indexReused),
	"address/name/short-buffer":    plain(shortName),
	"address/self":                 plain(toSelf),

	"endpoint/close/*":          with(stages, closeAt),
	"endpoint/discard/*/*":      with2(discards, profiles, onRoute),
	"endpoint/silent/*":         with(receiveKinds, closeSilently),
	"endpoint/reopen/*/*":       with2(roles, profiles, reopen),
	"endpoint/outlive-sender/*": with(kinds, outliveSender),
	"endpoint/busy/*":           with(parts, closeBusy),

	"completion/*/*/*":         with3(kinds, roles, checks, completions),
	"completion/multi-recv/*":  with(checks, multiRecvCompletions),
	"completion/release/*":     choose(releases),
	"completion/empty/*":       with(kinds, empty),
	"completion/delivery":      plain(delivery),
	"completion/format/*":      with(formats, inFormat),
	"completion/source/*":      choose(sources),
	"completion/selective/*/*": with2(kinds, selections, selective),
	"completion/inject/*":      with(kinds, inject),
	"completion/peek/*":        choose(peeks),
	"completion/ignore-bits":   plain(ignoreBits),
	"completion/directed/*":    with(kinds, directed),

	"truncate/*/*/*":                      with3(kinds, sizeClasses, checks, truncated),
	"truncate/multi-recv/flag-multi-recv": plain(truncatedMultiRecv),

	"cancel/*/*":               with2(receiveKinds, checks, cancelled),
	"cancel/*/flag-multi-recv": with(multiRecvUses, cancelledMultiRecv),
	"cancel/*/once":            with(receiveKinds, cancelOnce),
	"cancel/*/shared-context":  with(kinds, cancelSharedContext),
	"cancel/*/matched":         with(kinds, cancelMatched),
	"cancel/transmit/*":        with(kinds, cancelTransmit),

	"exhaust/transmit/*":     with(kinds, exhaustTransmit),
	"exhaust/inject/*":       with(kinds, exhaustInject),
	"exhaust/receive/*":      with(kinds, exhaustReceive),
	"exhaust/cq/*":           with(kinds, exhaustCQ),
	"exhaust/cq/cancelled":   plain(exhaustCQWithErrors),
	"exhaust/unexpected/*/*": with2(kinds, sizeClasses, exhaustUnexpected),
	"exhaust/short/*":        with(kinds, exhaustShort),
	"exhaust/mixed/*":        with(mixtures, exhaustMixed),

	"recover/truncation/*/*/*": with3(kinds, sizeClasses, arrivals, afterTruncation),
	"recover/refused/*/*/*":    with3(invalidAccesses, kinds, orderings, refused),
	"recover/carry-on/*/*":     with2(invalidAccesses, kinds, afterRefusal),

	"wait/idle/*":             with(histories, idle),
	"wait/wake/*/*":           with2(kinds, roles, wake),
	"wait/wake/first-contact": plain(wakeAtFirstContact),
	"wait/queued/*":           choose(backlogs),
	"wait/sread/*":            choose(blockingReads),

	"vector/*/*":              with2(kinds, sizeClasses, vectors),
	"vector/empty-segments/*": with(kinds, emptySegments),

	"register/remap/*":              with(kinds, remap),
	"register/closed-key/*":         with(kinds, closedKey),
	"register/local/*/*":            with2(descriptions, kinds, described),
	"register/local/*/whole-region": with(descriptions, describedWhole),
	"register/key/*":                choose(keyUses),

	"straddle/*":   with(kinds, straddle),
	"halfway/*/*":  with2(kinds, interruptions, halfway),
	"overtake/*":   with(leaders, overtake),
	"match/*/*":    with2(matchings, addressing, matchQueued),
	"match/behind": plain(matchBehind),
	"progress/*/*": with2(kinds, roles, passive),

	"peer/leaves/*/*":  with2(departures, forgettings, peerLeaves),
	"peer/returns/*/*": with2(departures, forgettings, peerReturns),
	"peer/dies/*":      with(arrivals, peerDies),
	"peer/churn/*":     with(farewells, peersComeAndGo),
	"peer/at-once":     plain(peersAtOnce),
	"peer/one-process": plain(peersInOneProcess),

	"atomic/*/*":       with2(atomicKinds, datatypes, atomics),
	"atomic/largest/*": with(atomicKinds, largestAtomic),
	"atomic/sums/*":    with(atomicKinds, atomicSums),
	"counter/each/*":   with(kinds, countEach),
	"counter/flood/*":  with(kinds, countFlood),
	"counter/remote/*": with(kinds, countRemote),
}

func scriptFor(c catalog.Case) (script, error) {
	routine := routineOf(c)
	if routine.Name != "" {
		return func(t *trial) { t.do(routine) }, nil
	}
	f, ok := families[c.Family]
	if !ok {
		return nil, fmt.Errorf("case %q has no script", c.Name)
	}
	return f(c.Words)
}

func pick[T any](table map[string]T, word string) (T, error) {
	row, ok := table[word]
	if !ok {
		return row, fmt.Errorf("no table has a row %q", word)
	}
	return row, nil
}

func plain(s script) family {
	return func([]string) (script, error) { return s, nil }
}

func choose(table map[string]script) family {
	return func(words []string) (script, error) { return pick(table, words[0]) }
}

func with[A any](as map[string]A, f func(*trial, A)) family {
	return func(words []string) (script, error) {
		a, err := pick(as, words[0])
		return func(t *trial) { f(t, a) }, err
	}
}

func with2[A, B any](as map[string]A, bs map[string]B, f func(*trial, A, B)) family {
	return func(words []string) (script, error) {
		b, err := pick(bs, words[1])
		s, firstErr := with(as, func(t *trial, a A) { f(t, a, b) })(words)
		return s, errors.Join(firstErr, err)
	}
}

func with3[A, B, C any](as map[string]A, bs map[string]B, cs map[string]C, f func(*trial, A, B, C)) family {
	return func(words []string) (script, error) {
		c, err := pick(cs, words[2])
		s, firstErr := with2(as, bs, func(t *trial, a A, b B) { f(t, a, b, c) })(words)
		return s, errors.Join(firstErr, err)
	}
}
