package runner

import (
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// Require implements model.Witness. What holds already is left out of the program, unless later statements lean on it.
func (r *Runner) Require(subject string, statement program.Statement) {
	switch s := statement.(type) {
	case program.Expect:
		if r.Holds(s.That) {
			return
		}
	case program.Verify:
		if !s.Eventually && r.contains(s) {
			return
		}
	}
	r.nextSubject = subject
	r.Do(statement)
}

func (r *Runner) contains(s program.Verify) bool {
	expected, _ := difference(s.Content, r.load(r.buffers[s.Buffer]))
	return expected == ""
}

// requireLimits skips a strict program that was drawn for a provider with wider limits. A case looks at them itself.
func (r *Runner) requireLimits(p program.Post) {
	l, kind, size := r.eps[p.EP].limits, p.Call.Kind(), program.Length(p.Local)
	segments := l.SendSegments
	if kind.IsRecv() {
		segments = l.RecvSegments
	}
	var limit string
	switch {
	case r.model.Forecast() == nil:
	case (p.Call.Form().Injects() || p.Flags&program.Inject != 0) && size > l.InjectSize:
		limit = "inject_size"
	case kind.Operands() > 0:
	case len(p.Local) > max(segments, 1), len(p.Remote) > max(l.RemoteSegments, 1):
		limit = "iov_limit"
	case !kind.IsRecv() && uint64(size) > l.MaxMessage:
		limit = "max_msg_size"
	case p.HasData() && (l.DataSize < 8 && p.Data>>(8*l.DataSize) != 0 || l.NoWriteData && kind.IsRMA()):
		limit = "cq_data_size"
	case kind.IsRecv() && p.Times > l.RecvDepth:
		limit = "queue size"
	}
	if limit != "" {
		r.Stop(result.Unsupported, "%v is beyond the provider's %s", p, limit)
	}
}

// Subject says in a word what the last statement was about, and so what a failure is.
func (r *Runner) Subject() string { return r.subject }

func subjectOf(statement program.Statement) string {
	switch statement.(type) {
	case program.Expect:
		return "entry"
	case program.Verify:
		return "bytes"
	case program.Post, program.Offer:
		return "post"
	case program.Cancel:
		return "cancel"
	}
	return "other"
}
