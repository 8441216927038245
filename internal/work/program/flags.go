package program

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Flags are those of an operation, a completion or a registration.
type Flags uint64

// Caps are capabilities, some of which share their bits with flags.
type Caps uint64

// The bits, as libfabric's ABI fixes them.
const (
	Msg              = 1 << 1
	RMA              = 1 << 2
	Tagged           = 1 << 3
	Atomic           = 1 << 4
	Read             = 1 << 8
	Write            = 1 << 9
	Recv             = 1 << 10
	Send             = 1 << 11
	RemoteRead       = 1 << 12
	RemoteWrite      = 1 << 13
	MultiRecv        = 1 << 16
	RemoteCQData     = 1 << 17
	Peek             = 1 << 19
	Completion       = 1 << 24
	Inject           = 1 << 25
	TransmitComplete = 1 << 27
	DeliveryComplete = 1 << 28
	LocalComm        = 1 << 51
	SourceErr        = 1 << 50
	RMAEvent         = 1 << 56
	Source           = 1 << 57
	Discard          = 1 << 58
	Claim            = 1 << 59
	DirectedRecv     = 1 << 59
)

// Meaningful are the flags to which fi_cq(3) gives a meaning in a completion.
const Meaningful = Send | Recv | Msg | Tagged | RMA | Read | Write | RemoteRead | RemoteWrite | RemoteCQData | MultiRecv

// The sources that are no address. UnwrittenSource shows that fi_cq_readfrom stored none.
const (
	NoSource        = 1<<64 - 1
	UnwrittenSource = 0x5a5a5a5a5a5a5a5a
)

type bitName struct {
	bit  uint64
	name string
}

var (
	sharedNames = []bitName{
		{Msg, "FI_MSG"}, {Tagged, "FI_TAGGED"}, {RMA, "FI_RMA"}, {Send, "FI_SEND"}, {Recv, "FI_RECV"},
		{Read, "FI_READ"}, {Write, "FI_WRITE"}, {RemoteRead, "FI_REMOTE_READ"}, {RemoteWrite, "FI_REMOTE_WRITE"},
		{MultiRecv, "FI_MULTI_RECV"}, {Atomic, "FI_ATOMIC"},
	}
	flagNames = slices.Concat(sharedNames, []bitName{
		{RemoteCQData, "FI_REMOTE_CQ_DATA"}, {Peek, "FI_PEEK"}, {Claim, "FI_CLAIM"}, {Discard, "FI_DISCARD"}, {Inject, "FI_INJECT"},
		{Completion, "FI_COMPLETION"}, {TransmitComplete, "FI_TRANSMIT_COMPLETE"}, {DeliveryComplete, "FI_DELIVERY_COMPLETE"},
	})
	capNames = slices.Concat(sharedNames, []bitName{{Source, "FI_SOURCE"}, {DirectedRecv, "FI_DIRECTED_RECV"}, {LocalComm, "FI_LOCAL_COMM"}, {RMAEvent, "FI_RMA_EVENT"}, {SourceErr, "FI_SOURCE_ERR"}})
)

func (f Flags) String() string { return spell(uint64(f), flagNames) }
func (c Caps) String() string  { return spell(uint64(c), capNames) }

// spell writes bits as C would.
func spell(bits uint64, table []bitName) string {
	var names []string
	for _, f := range table {
		if bits&f.bit != 0 {
			names, bits = append(names, f.name), bits&^f.bit
		}
	}
	if bits != 0 || len(names) == 0 {
		names = append(names, fmt.Sprintf("%#x", bits))
	}
	return strings.Join(names, "|")
}

func parseBits(text string, table []bitName) (bits uint64, err error) {
	for word := range strings.SplitSeq(text, "|") {
		bit, err := strconv.ParseUint(word, 0, 64)
		at := slices.IndexFunc(table, func(b bitName) bool { return b.name == word })
		if at >= 0 {
			bit = table[at].bit
		} else if err != nil {
			return 0, fmt.Errorf("%q is no flag that fits here", word)
		}
		bits |= bit
	}
	return bits, nil
}

var codes = map[string]uint64{
	"FI_EAGAIN": 11, "FI_EBUSY": 16, "FI_EINVAL": 22, "FI_ENOMSG": 42, "FI_ECANCELED": 125, "FI_ETOOSMALL": 257, "FI_ETRUNC": 265, "FI_ENOKEY": 266,
}

var constants = Constants()

// Constants gives the value of each of libfabric's names that a program may use.
func Constants() map[string]uint64 {
	all := maps.Clone(codes)
	all["FI_ADDR_NOTAVAIL"] = NoSource
	for _, b := range slices.Concat(flagNames, capNames) {
		all[b.name] = b.bit
	}
	return all
}
