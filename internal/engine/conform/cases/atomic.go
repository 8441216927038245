package cases

import (
	"fmt"
	"slices"

	"fabt/internal/work/program"
)

var (
	atomicKinds = map[string]program.Kind{"write": program.KindAtomic, "fetch": program.KindFetch, "compare": program.KindCompare}
	datatypes   = map[string][]program.Datatype{
		"integer": program.Datatypes[:8], "real": program.Datatypes[8:10], "complex": program.Datatypes[10:12],
		"long-double": program.Datatypes[12:14], "wide-integer": program.Datatypes[14:],
	}
)

// operationsOf lists what fi_atomic(3) lets a kind of call do.
func operationsOf(k program.Kind) []program.Operation {
	swaps := program.Operation("FI_CSWAP").Number()
	if k == program.KindCompare {
		return program.Operations[swaps:]
	}
	return slices.DeleteFunc(slices.Clone(program.Operations[:swaps]), func(o program.Operation) bool { return o == "FI_ATOMIC_READ" && k == program.KindAtomic })
}

// atomicLimit asks for the most elements in an atomic, which is 0 if the provider lacks it.
func (r route) atomicLimit(p program.Post) int {
	r.do(program.Valid{EP: r.from.id, Call: p.Call, Datatype: p.Datatype, Operation: p.Operation})
	return r.number("(rc == 0 && size > 0)") * r.number("size")
}

// atomicRoute knows no RMA, so its greeting is a message.
func (t *trial) atomicRoute() route {
	return t.pair(program.Open{Caps: program.Atomic | t.carrier(msg).class})
}

// atomics tries every type and operation that the provider has, each through the next form of call.
func atomics(t *trial, k program.Kind, types []program.Datatype) {
	forms := []program.Form{program.FormPlain, program.FormVector, program.FormMessage}
	if k == program.KindAtomic {
		forms = append(forms, program.FormInject)
	}
	if isLongDouble(types[0]) && longDoubleBytes == 0 {
		t.skip("the form of long double on this processor is unknown")
	}
	r, tried := t.atomicRoute(), 0
	for i, datatype := range types {
		for j, operation := range operationsOf(k) {
			p := program.Post{Call: k.Through(forms[(i+j)%len(forms)]), Datatype: datatype, Operation: operation}
			if !defined(operation, datatype) {
				continue
			}
			count := min(r.atomicLimit(p), len(targets))
			if p.Call.Form().Injects() {
				count = min(count, r.from.InjectSize/datatype.Size())
			}
			if count > 0 {
				r.atomic(p, count)
				tried++
			}
		}
	}
	if tried == 0 {
		t.skip("the provider has no such atomic")
	}
}

// largestAtomic takes the provider at its word on the number of elements.
func largestAtomic(t *trial, k program.Kind) {
	const most = 4096
	r, p := t.atomicRoute(), program.Post{Call: k.Through(program.FormPlain), Datatype: "FI_UINT64", Operation: operationsOf(k)[2]}
	count := min(r.atomicLimit(p), most)
	if count == 0 {
		t.skip(fmt.Sprintf("the provider has no %s of %s", p.Operation, p.Datatype))
	}
	t.branch("size >= %d", count)
	r.atomic(p, count)
}

// atomic runs one on fresh memory, and checks the target and the result against computed values.
func (r route) atomic(p program.Post, count int) {
	size, kind := count*p.Datatype.Size(), p.Call.Kind()
	before, operand, comparand, after := compute(p.Operation, p.Datatype, count)
	var local []program.Segment
	for i := range kind.Operands() {
		local = append(local, program.Segment{Offset: i * (size + 32) &^ 15, Size: size})
	}
	content := []program.Piece{program.Exactly(0, operand)}
	if kind == program.KindCompare {
		content = append(content, program.Exactly(local[2].Offset, comparand))
	}
	p.Peer, p.Remote = r.to.id, []program.Segment{{Size: size}}
	r.situation = fmt.Sprintf("%s(%s of %d %s)", p.Call, p.Operation, count, p.Datatype)
	mine := r.from.allocate(local[len(local)-1].End(), program.Read|program.Write, content...)
	theirs := r.to.allocate(size, program.RemoteRead|program.RemoteWrite, program.Exactly(0, before))
	p.Window = theirs.id
	o := r.from.newOp(p, mine, local...)
	r.from.post(o)
	if !p.Call.Form().Injects() {
		o.succeeds()
	}
	if kind != program.KindAtomic {
		mine.content = append(mine.content, values(p.Datatype, local[1].Offset, before)...)
		mine.verify()
	}
	r.do(program.Verify{Buffer: theirs.id, Content: values(p.Datatype, 0, after), Eventually: true})
}

func uint64At0(n int64) program.Piece { return program.Exactly(0, encode("FI_UINT64", number{n, 0})) }

// newSum puts a zero at the target, and describes a series of atomics that add to it.
func (r route) newSum(k program.Kind, times int) (program.Post, *region) {
	p := program.Post{Call: k.Through(program.FormPlain), Datatype: "FI_UINT64", Operation: "FI_SUM", Peer: r.to.id, Times: times}
	if r.atomicLimit(p) == 0 {
		r.skip("the provider has no FI_SUM of FI_UINT64")
	}
	sum := r.to.allocate(8, program.RemoteRead|program.RemoteWrite, uint64At0(0))
	p.Window, p.Remote = sum.id, []program.Segment{{Size: 8}}
	return p, sum
}

// addTo readies a series from newSum, each of which adds n. It is posted as it is offered.
func (p *port) addTo(series program.Post, n int64) *op {
	mine := p.allocate(16, program.Read|program.Write, uint64At0(n))
	o := p.newOp(series, mine, []program.Segment{{Size: 8}, {Offset: 8, Size: 8}}[:series.Call.Kind().Operands()]...)
	o.postBy(program.Later)
	return o
}

// atomicSums has two initiators add to one number, faster than it is read.
func atomicSums(t *trial, k program.Kind) {
	const times = 600
	first := t.atomicRoute()
	p, sum := first.newSum(k, times)
	second := first.second(first.from.spec)
	ops := []program.Op{first.from.addTo(p, 1).Op, second.from.addTo(p, 1+times).Op}
	t.situation = fmt.Sprintf("%d times %s(FI_SUM) from each of two endpoints", times, p.Call)
	t.do(program.Await{Until: program.If("count(%v) + count(%v) == %d", ops[0], ops[1], 2*times), Want: "each to complete", Offering: ops})
	t.expect("each to succeed", "failures(%v) + failures(%v) == 0", ops[0], ops[1])
	t.do(program.Verify{Buffer: sum.id, Content: []program.Piece{uint64At0(times * (times + 2))}, Eventually: true})
}
