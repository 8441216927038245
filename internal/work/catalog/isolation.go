package catalog

import "slices"

// Cacheless is true for a case that makes an invalid access. A registration
// cache may keep a closed region open, and widen its range and its rights.
func (c Case) Cacheless() bool {
	return c.matches("register/closed-key/*") || c.matches("recover/refused/*/*/*") || c.matches("recover/carry-on/*/*")
}

// Variables is the same for cases that set the same variables, which libfabric reads once in a process.
func (c Case) Variables() string {
	if c.Cacheless() {
		return c.Setting + " cacheless"
	}
	return c.Setting
}

// isolated has the cases that fail only by chance, count what a process holds, depend on
// its first fi_getinfo, or make a call whose harm may not show at once.
var isolated = []string{
	"threads/*/*", "life/leak/*", "getinfo/*", "getinfo/*/*", "life/early/*", "life/busy/*", "av/lookup-absent", "endpoint/busy/*", "peer/returns/*/*",
	"peer/churn/*", "life/taken/*", "av/several/*", "av/range/*", "av/service/*",
}

// Isolated is true for a case that needs processes of its own.
func (c Case) Isolated() bool {
	return c.Standing() == Robustness || slices.ContainsFunc(isolated, c.matches)
}
