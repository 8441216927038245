// Package program owns conformance programs: lists of libfabric calls that two
// processes make in lockstep, with what must be observed. A program is plain
// data with a text form, so it is drawn, saved and printed without libfabric.
package program

import "strconv"

// Statement is one line of a program.
type Statement interface{ statement() }

// The handles. Zero names nothing, and a statement that makes an object gives it its number.
type (
	// EP is an endpoint, with its domain, completion queue and address vector.
	EP int
	// Buffer is memory between two guards.
	Buffer int
	// Op is an operation, or a series of them.
	Op int
)

func (h EP) String() string     { return "ep" + strconv.Itoa(int(h)) }
func (h Buffer) String() string { return "buf" + strconv.Itoa(int(h)) }
func (h Op) String() string     { return "op" + strconv.Itoa(int(h)) }

// The limits of a program.
const (
	MaxBytes      = 8 << 20
	MaxHandle     = 1 << 20
	MaxBufferSize = 64 << 20
	MaxSegments   = 16
	MaxTimes      = 4096
	MaxOptionSize = 8
)

// Guard is the number of Blank bytes on each side of a buffer. They are mapped but not registered.
const Guard = 64

// Side is one of the processes.
type Side string

// The sides: fabtput, fabtget, and a process beside fabtput that may leave.
const (
	Put   Side = "put"
	Get   Side = "get"
	Third Side = "third"
)

// Wait is a completion queue's wait object.
type Wait string

// The wait objects: FI_WAIT_NONE, FI_WAIT_FD and FI_WAIT_UNSPEC.
const (
	NoWait     Wait = ""
	Descriptor Wait = "fd"
	Blocking   Wait = "unspec"
)

// Format is a completion queue's: "context", "msg", "data" or, if empty, tagged.
type Format string

// Open makes an endpoint that is neither bound nor enabled.
type Open struct {
	EP   EP
	Side Side
	Caps Caps
	// Rich adds whichever other capabilities the provider has, and Ordered FI_ORDER_SAW if it has that.
	Rich, Ordered bool
	// CQSize and Peers default to ample, and so does QueueSize, which shortens the transmit and receive queues.
	CQSize, Peers int
	QueueSize     int
	Format        Format
	Wait          Wait
	Selective     bool
	DefaultFlags  Flags
	// Auto asks for FI_PROGRESS_AUTO. Counted binds a counter for what it transmits, and one for what arrives.
	Auto, Counted bool
	// Described registers local buffers, and passes their descriptors, although the provider needs none.
	// LocalMode does so by keeping FI_MR_LOCAL in the fi_info from which the provider has cleared it.
	Described, LocalMode bool
	// Beside is an endpoint whose domain, queue and address vector this one shares.
	Beside EP
}

// Bind binds an endpoint to its address vector and queue.
type Bind struct{ EP EP }

// Enable enables an endpoint. From then on each round attends to its queue.
type Enable struct{ EP EP }

// Part is what an endpoint stands on: "cq", "av" or, if empty, the endpoint itself.
type Part string

// Close closes an endpoint, or a part of it. With Try, here and below, the call may fail, and sets rc.
type Close struct {
	EP   EP
	Part Part
	Try  bool
}

// Audit reads every queue to its end, and has the model account for all that has happened.
type Audit struct{}

// Reset closes everything, after an Audit. A program ends with one.
type Reset struct{}

// Insert adds a peer to an endpoint's address vector.
type Insert struct{ EP, Peer EP }

// Remove takes it out again.
type Remove struct{ EP, Peer EP }

// GetName tries fi_getname into Size bytes. It sets size and spill.
type GetName struct {
	EP   EP
	Size int
}

// SetName tries fi_setname with the address that another endpoint has, or had.
type SetName struct{ EP, Like EP }

// Census counts the descriptors and shared mappings of an endpoint's process. It fails
// the program as a leak once either has grown from one census to the next Times in a row.
type Census struct {
	EP    EP
	Times int
}

// Leave ends the third side's process, which closes nothing.
type Leave struct{}

// RoutineName is a function of csource/c/routine_*.h, without its prefix.
type RoutineName string

// Routine runs a check in C on the put side. It opens objects of its own, and judges them itself.
type Routine struct {
	Name    RoutineName
	Variant string
}

// Option is an endpoint option. It goes by number, since the headers of a build may be older than its library.
type Option struct {
	Name         string
	Number, Size int
}

// GetOption tries fi_getopt. It sets value and spill.
type GetOption struct {
	EP EP
	Option
}

// SetOption tries fi_setopt.
type SetOption struct {
	EP EP
	Option
	Value uint64
}

// GetFlags tries FI_GETOPSFLAG for the direction in Flags, and sets value.
type GetFlags struct {
	EP    EP
	Flags Flags
}

// SetFlags tries FI_SETOPSFLAG.
type SetFlags GetFlags

// Alloc maps a buffer that is blank but for Content, and does as Register.
type Alloc struct {
	Buffer  Buffer
	EP      EP
	Size    int
	Access  Flags
	Content []Piece
	// Apart gives it pages of its own, which Remap needs.
	Apart bool
}

// Register registers a buffer. One for local use is left to the provider and its cache, unless FI_MR_LOCAL forbids that.
type Register struct {
	Buffer Buffer
	Access Flags
	// KeyOf requests the key that another buffer has, or had.
	KeyOf Buffer
	Try   bool
}

// Deregister closes a buffer's registration. Its memory stays, and operations still take its key.
type Deregister struct{ Buffer Buffer }

// Remap gives a deregistered buffer fresh, blank pages at the same address.
type Remap struct{ Buffer Buffer }

// Store overwrites part of a buffer.
type Store struct {
	Buffer  Buffer
	Content []Piece
}

// Verify fails the program as corrupt unless the buffer is blank but for Content, and its guards are blank.
type Verify struct {
	Buffer  Buffer
	Content []Piece
	// Eventually makes rounds until it is. With Want, the failure is then a hang.
	Eventually bool
	// Not turns it round: it is a violation if the buffer holds Content.
	Not  bool
	Want string
}

// How is the way in which an operation is posted.
type How string

// The ways.
const (
	// Insist repeats the call, with a round after each -FI_EAGAIN.
	Insist How = ""
	// Try is Insist for a call that may refuse the operation. It sets rc.
	Try How = "try"
	// Later makes no call, and leaves that to Offer.
	Later How = "later"
	// Retry posts the operation until it succeeds. It may fail for as long as a completion may take.
	Retry How = "retry"
	// Seek settles and posts a peek, until that finds a message or has had ample time to.
	Seek How = "seek"
)

// Post makes a data call.
type Post struct {
	Op   Op
	EP   EP
	Call Call
	// Peer is FI_ADDR_UNSPEC if zero.
	Peer   EP
	Buffer Buffer
	Local  []Segment
	// Remote lies in Window. KeyMask spoils its key.
	Window            Buffer
	Remote            []Segment
	KeyMask           uint64
	Flags             Flags
	Tag, Ignore, Data uint64
	Datatype          Datatype
	Operation         Operation
	// Context is an earlier operation whose context this one takes over, and so its further completions.
	Context Op
	How     How
	// Times makes a series. Each operation has the next tag and data, and lies Step
	// bytes after the last in Buffer, and RemoteStep in Window.
	Times, Step, RemoteStep int
	// Depth, if set, is the most of the series that may be pending.
	Depth int
}

// Count is the number of operations.
func (p Post) Count() int { return max(p.Times, 1) }

// Nth is one operation of the series.
func (p Post) Nth(i int) Post {
	p.Local, p.Remote = shift(p.Local, i*p.Step), shift(p.Remote, i*p.RemoteStep)
	p.Tag, p.Data, p.Times = p.Tag+uint64(i), p.Data+uint64(i), 0
	return p
}

// Offer posts what is left of a series, or Most of it, up to the first -FI_EAGAIN. With Insist, it goes on after that.
type Offer struct {
	Op     Op
	Most   int
	Insist bool
}

// Cancel calls fi_cancel, for each of a series that has been posted. It does not judge the result, which only the completion can.
type Cancel struct{ Op Op }

// Mode is how each round attends to a completion queue.
type Mode string

// The modes.
const (
	// Reading calls fi_cq_read, and ReadingFrom fi_cq_readfrom.
	Reading     Mode = ""
	ReadingFrom Mode = "readfrom"
	// ProgressOnly leaves the completions in the queue.
	ProgressOnly Mode = "progress"
	// Sleeping follows fi_poll(3): after a successful fi_trywait it makes no call until the descriptor is ready.
	Sleeping Mode = "sleep"
	// NoProgress makes no call at all.
	NoProgress Mode = "none"
)

// Attend sets an endpoint's mode.
type Attend struct {
	EP   EP
	Mode Mode
}

// Poll attends to one endpoint's queue, once. A round does so for each.
type Poll struct{ EP EP }

// Block leaves a thread in fi_cq_sread, for at most Timeout milliseconds.
type Block struct {
	EP      EP
	Timeout int
}

// Signal calls fi_cq_signal until that thread has returned. One that comes before the thread is inside need not count.
type Signal struct{ EP EP }

// Settle makes rounds until several in a row bring no completion.
type Settle struct{}

// Await makes rounds until the condition holds, and else fails the program as a hang.
// Want puts the condition in words.
type Await struct {
	Until Condition
	Want  string
	// Offering names series that are offered before each round.
	Offering []Op
	// Violation changes the cause.
	Violation bool
}

// Expect fails the program as a violation unless the condition holds.
type Expect struct {
	That Condition
	Want string
}

// Assume ends the program as a skip unless the condition holds. It marks where a
// case saw one of several allowed behaviours, on which the rest depends.
type Assume struct{ That Condition }

// Note says what the program is doing, for the report of a failure.
type Note struct{ Text string }
