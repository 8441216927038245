package adapter

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"fabt/internal/result"
)

// meaning is the field of result.Counters that a counter belongs in.
type meaning int

const (
	loss meaning = iota
	errors
	congestion
	sent
)

// table names the files of a folder that are worth a read, which may cost a call to the firmware.
type table map[meaning][]string

var (
	portCounters = table{
		loss: {"port_xmit_discards"},
		errors: {
			"symbol_error", "link_downed", "link_error_recovery", "port_rcv_errors",
			"local_link_integrity_errors", "excessive_buffer_overrun_errors",
		},
		congestion: {"port_xmit_wait"},
		sent:       {"port_xmit_packets"},
	}
	// A line each for mlx5, efa, rxe and hfi1.
	driverCounters = table{
		loss: {
			"out_of_sequence", "packet_seq_err", "local_ack_timeout_err", "roce_adp_retrans",
			"rx_drops", "retrans_pkts", "retrans_timeout_events", "unresponsive_remote_events", "impaired_remote_conn_events",
			"duplicate_request", "out_of_seq_request", "rcvd_seq_err", "retry_exceeded_err", "completer_retry_err",
			"PktDrop", "RcResend", "RcTimeOut",
		},
		errors:     {"rdma_read_wr_err", "rdma_write_wr_err", "link_downed"},
		congestion: {"out_of_buffer", "rnr_nak_retry_err", "np_cnp_sent", "rp_cnp_handled"},
		sent:       {"tx_pkts", "sent_pkts"},
	}
	cxiTelemetry = table{errors: {"hni_pcs_uncorrected_cw"}}
	cxiRetries   = table{loss: {"spt_timeouts", "sct_timeouts"}}
	linkChanges  = table{errors: {"carrier_changes"}}
	pcieErrors   = table{errors: {"aer_dev_correctable", "aer_dev_nonfatal", "aer_dev_fatal"}}
)

type counter struct {
	meaning meaning
	name    string
}

// reading is how an adapter's counters stand. It lacks those that could not be read.
type reading map[counter]uint64

func (r Root) counters(a *result.Adapter) reading {
	now, dir := reading{}, r.class(a.Kind, a.Name)
	switch a.Kind {
	case result.AdapterNet:
		now.addInterface(a.Name)
	case result.AdapterInfiniBand:
		for _, port := range names(dir, "ports") {
			now.addFiles(portCounters, dir, "ports", port, "counters")
			now.addFiles(driverCounters, dir, "ports", port, "hw_counters")
		}
	case result.AdapterCXI:
		now.addFiles(cxiTelemetry, dir, "device/telemetry")
		now.addFiles(cxiRetries, "/", string(r), "run/cxi", a.Name)
	}
	now.addFiles(linkChanges, r.class(result.AdapterNet, cmp.Or(a.Interface, a.Name)))
	now.addFiles(pcieErrors, dir, "device")
	return now
}

func (now reading) addFiles(t table, folder ...string) {
	dir := filepath.Join(folder...)
	for meaning, files := range t {
		for _, name := range files {
			if value, err := parseCounter(read(dir, name)); err == nil {
				now[counter{meaning, name}] += value
			}
		}
	}
}

// parseCounter takes a number, cxi's NUMBER@TIME, and PCIe's list that ends in a total.
func parseCounter(content string) (uint64, error) {
	content, _, _ = strings.Cut(content, "@")
	return strconv.ParseUint(content[strings.LastIndexByte(content, ' ')+1:], 10, 64)
}

// addInterface also reads TCP's counter, which the kernel keeps only for the whole node.
func (now reading) addInterface(name string) {
	self, err := procfs.Self()
	if err != nil {
		return
	}
	interfaces, _ := self.NetDev()
	if line, found := interfaces[name]; found {
		// These drops are the host's own, and include packets of protocols that it does not speak.
		now[counter{congestion, "rx_dropped"}], now[counter{congestion, "tx_dropped"}] = line.RxDropped, line.TxDropped
		now[counter{errors, "rx_errors"}], now[counter{errors, "tx_errors"}] = line.RxErrors, line.TxErrors
		now[counter{sent, "tx_packets"}] = line.TxPackets
	}
	if snmp, err := self.Snmp(); err == nil && snmp.RetransSegs != nil && snmp.OutSegs != nil {
		now[counter{loss, "tcp_retransmits"}] = uint64(*snmp.RetransSegs)
		// An interface may count dozens of segments as one packet.
		now[counter{sent, "tcp_segments"}] = uint64(*snmp.OutSegs + *snmp.RetransSegs)
	}
}

// since leaves out a counter that fell: it was reset, and its rise is unknown.
func (now reading) since(before reading) result.Counters {
	var moved result.Counters
	fields := []*map[string]int64{loss: &moved.Loss, errors: &moved.Errors, congestion: &moved.Congestion}
	for c, value := range now {
		earlier, known := before[c]
		rise := int64(value - earlier)
		switch {
		case !known || value < earlier || rise <= 0:
		case c.meaning == sent:
			moved.Sent = max(moved.Sent, rise) // the port and its driver may both count
		case *fields[c.meaning] == nil:
			*fields[c.meaning] = map[string]int64{c.name: rise}
		default:
			(*fields[c.meaning])[c.name] = rise
		}
	}
	return moved
}
