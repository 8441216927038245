package host

import (
	"fmt"
	"strings"

	"fabt/internal/fabric"
)

var flagNames = []struct {
	bit  uint64
	name string
}{
	{fabric.Msg, "FI_MSG"}, {fabric.Tagged, "FI_TAGGED"}, {fabric.RMA, "FI_RMA"},
	{fabric.Send, "FI_SEND"}, {fabric.Recv, "FI_RECV"}, {fabric.Read, "FI_READ"}, {fabric.Write, "FI_WRITE"},
	{fabric.RemoteRead, "FI_REMOTE_READ"}, {fabric.RemoteWrite, "FI_REMOTE_WRITE"},
	{fabric.MultiRecv, "FI_MULTI_RECV"}, {fabric.RemoteCQData, "FI_REMOTE_CQ_DATA"},
	{fabric.Peek, "FI_PEEK"}, {fabric.Claim, "FI_CLAIM"}, {fabric.Discard, "FI_DISCARD"}, {fabric.Inject, "FI_INJECT"},
	{fabric.WantCompletion, "FI_COMPLETION"}, {fabric.TransmitComplete, "FI_TRANSMIT_COMPLETE"},
	{fabric.DeliveryComplete, "FI_DELIVERY_COMPLETE"},
}

// FlagNames writes the flags of an operation or a completion as C would.
func FlagNames(flags uint64) string {
	var names []string
	for _, f := range flagNames {
		if flags&f.bit != 0 {
			names, flags = append(names, f.name), flags&^f.bit
		}
	}
	if flags != 0 || len(names) == 0 {
		names = append(names, fmt.Sprintf("%#x", flags))
	}
	return strings.Join(names, "|")
}

// CapNames is FlagNames for capabilities, two of which share their bits with flags.
func CapNames(caps uint64) string {
	names := ""
	if caps&fabric.Source != 0 {
		names += "|FI_SOURCE"
	}
	if caps&fabric.DirectedRecv != 0 {
		names += "|FI_DIRECTED_RECV"
	}
	return FlagNames(caps&^(fabric.Source|fabric.DirectedRecv)) + names
}
