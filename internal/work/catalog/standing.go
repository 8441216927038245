package catalog

import (
	"path"
	"strings"
)

// Standing says on what ground a case may fail a provider.
type Standing string

// The standings.
const (
	// Required is what the manual demands.
	Required Standing = "required"
	// Robustness is surviving a call that the manual forbids.
	Robustness Standing = "robustness"
	// Quality is what programs rely on, where the manual is silent or disputed.
	Quality Standing = "quality"
)

// beyondManual has the cases that are not Required, by patterns that do not overlap.
var beyondManual = map[string]Standing{
	// fi_endpoint(3) wants fi_setopt before fi_enable.
	"option/set/*/after-enable": Robustness,
	// fi_poll(3) promises only that sleeping is safe.
	"wait/idle/*": Quality,
	// fi_cq(3) says -FI_EAGAIN, but libfabric's own test takes -FI_ECANCELED too.
	"wait/sread/signal": Quality,
	// fi_cq(3) ties the flag to a buffer that was consumed.
	"cancel/*/flag-multi-recv":            Quality,
	"truncate/multi-recv/flag-multi-recv": Quality,
	// Nothing promises the data in an error entry.
	"truncate/tagged-data/small/flag-remote-cq-data": Quality,
	// fi_cq(3) describes this completion without FI_RMA.
	"completion/write-data/target/flag-rma": Quality,
	// fi_endpoint(3) wants the bindings before fi_enable, and that before other calls.
	"life/early/getname": Robustness, "life/early/enable-*": Robustness,
	// fi_fabric(3) only says what must be closed first.
	"life/busy/fabric": Robustness,
	// fi_av(3) wants an address that the vector does not hold yet.
	"av/insert-twice": Robustness,
	// fi_av(3) has named the error only since libfabric 2.5.
	"av/lookup-absent": Quality,
	// No page says what becomes of an endpoint whose peer dies.
	"peer/dies/*": Quality,
	// fi_mr(3) does not say what a mode means once the provider has cleared it.
	"register/local/local-mode/*": Quality,
	// fi_cm(3) speaks only of operations that were posted before the connection ended.
	"connect/ended/*": Quality,
	// fi_domain(3) does not demand either capability of a domain.
	"getinfo/every/domain-reach": Quality,
	// fi_domain(3) lets a provider retry a message that has no receive, and so hold up those behind it.
	"match/behind": Quality,
	// fi_av(3) does not say when the resources of a removed address are released.
	"peer/churn/*": Quality,
	// fi_cm(3) speaks only of a name that comes through fi_setname.
	"life/taken/source": Quality, "life/taken/default": Quality,
	// No page speaks of leaks, of a name that is used again, or of the text of fi_tostr.
	"life/leak/*": Quality, "peer/returns/*/*": Quality, "getinfo/print": Quality, "getinfo/own-answer": Quality,
}

// Standing is empty for the zero Case.
func (c Case) Standing() Standing {
	if c.Name == "" {
		return ""
	}
	for pattern, standing := range beyondManual {
		if c.matches(pattern) {
			return standing
		}
	}
	return Required
}

func (c Case) matches(pattern string) bool {
	matched, _ := path.Match(pattern, strings.TrimPrefix(c.Name, c.Setting+"/")) // the patterns are ours
	return matched
}
