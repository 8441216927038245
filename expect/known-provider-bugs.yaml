# Provider bugs that the conformance suite finds. fabtrun has them built in, as --expect known.
# Each names only the releases and causes with which it was seen, and its program in test/reproducers.
format: 1
failures:
  - step: ["option/set/min-multi-recv/before-enable", "option/min-multi-recv/kept"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "fi_setopt before fi_enable crashes (reproducer setopt_before_enable)"
  - step: ["option/get/min-multi-recv/before-enable"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_getopt before fi_enable crashes (reproducer getopt_before_enable)"
  - step: ["option/get/*/before-enable"]
    provider: ["shm"]
    libfabric: ["1.22", "2.6"]
    cause: [crash]
    reason: "fi_getopt before fi_enable crashes (reproducer getopt_before_enable)"
  - step: ["address/insert/before-enable"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "fi_av_insert between fi_ep_bind and fi_enable crashes (reproducer insert_before_enable)"
  - step: ["address/remove/index-reused"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "A send to a peer inserted after another was removed crashes its receiver (reproducer insert_after_remove)"
  - step: ["address/remove/unused/*"]
    provider: ["sockets"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_av_remove of a peer never spoken to returns -FI_EINVAL (reproducer remove_unused_address)"
  - step: ["endpoint/close/unbound"]
    provider: ["net", "tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_close of an endpoint that was never bound crashes (reproducer close_unbound)"
  - step: ["endpoint/silent/*"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "fi_close reports pending receives as cancelled, instead of dropping them silently (reproducer close_with_receive)"
  - step: ["endpoint/silent/*"]
    provider: ["net", "shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_close reports pending receives as cancelled, instead of dropping them silently (reproducer close_with_receive)"
  - step:
      - "endpoint/discard/unexpected/*"
      - "endpoint/discard/strangers/*"
      - "endpoint/discard/unexpected-large/rich"
      - "endpoint/discard/sends/rich"
      - "endpoint/discard/mid-message/rich"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy (reproducer close_with_large_send)"
  - step:
      - "endpoint/discard/unexpected-large/rich"
      - "endpoint/discard/sends/rich"
      - "endpoint/discard/mid-message/rich"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy (reproducer close_with_large_send)"
  - step: ["endpoint/outlive-sender/tagged"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A delivered message is lost when its sender closes (reproducer close_after_delivery)"
  - step: ["endpoint/busy/cq"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes (reproducer close_busy_cq)"
  - step: ["endpoint/busy/cq"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes (reproducer close_busy_cq)"
  - step: ["endpoint/busy/av"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A refused fi_close of an address vector breaks it; the next send crashes (reproducer close_busy_av)"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["tcp"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA (reproducer write_data_flag_rma)"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA (reproducer write_data_flag_rma)"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA (reproducer write_data_flag_rma)"
  - step: ["completion/write-data/target/flag-remote-write"]
    provider: ["shm"]
    libfabric: ["2.0", "2.1", "2.3"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_REMOTE_WRITE (reproducer write_data_flag_remote_write)"
  - step:
      - "completion/msg-data/target/flag-remote-cq-data"
      - "completion/tagged-data/target/flag-remote-cq-data"
      - "completion/multi-recv/flag-remote-cq-data"
      - "truncate/tagged-data/small/flag-remote-cq-data"
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A message that arrives before its receive loses FI_REMOTE_CQ_DATA (reproducer data_of_unexpected_message)"
  - step: ["completion/source/not-requested"]
    provider: ["tcp", "shm", "udp;ofi_rxd"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "Without FI_SOURCE, fi_cq_readfrom leaves the source unwritten (reproducer source_without_capability)"
  - step: ["completion/source/not-requested"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "Without FI_SOURCE, fi_cq_readfrom leaves the source unwritten (reproducer source_without_capability)"
  - step: ["completion/source/known"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_readfrom gives address 0 for every sender (reproducer source_of_second_sender)"
  - step: ["completion/source/unknown"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_cq_readfrom gives another peer's address for an unknown sender (reproducer source_of_stranger)"
  - step: ["completion/source/unknown"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_readfrom gives another peer's address for an unknown sender (reproducer source_of_stranger)"
  - step: ["completion/selective/*/per-call"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "Calls without flags complete despite FI_SELECTIVE_COMPLETION (reproducer selective_send)"
  - step: ["completion/directed/msg"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "An untagged directed receive takes any sender's message (reproducer directed_receive)"
  - step: ["completion/directed/msg"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "An untagged directed receive takes any sender's message (reproducer directed_receive)"
  - step: ["completion/inject/msg", "completion/inject/tagged"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A send with FI_INJECT completes without its context (reproducer inject_flag_context)"
  - step: ["completion/empty/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read of no bytes never completes (reproducer empty_read)"
  - step: ["completion/empty/write", "completion/empty/write-data"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A write of no bytes with FI_DELIVERY_COMPLETE never completes (reproducer empty_write)"
  - step: ["completion/peek/absent"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "FI_PEEK is taken for an ordinary receive (reproducer peek_for_nothing)"
  - step:
      - "completion/peek/found"
      - "completion/peek/claim"
      - "completion/peek/discard"
      - "completion/peek/claim-discard"
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "FI_PEEK is taken for an ordinary receive (reproducer peek_for_nothing)"
  - step: ["completion/peek/claim"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received (reproducer peek_and_claim)"
  - step: ["completion/peek/claim"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received (reproducer peek_and_claim)"
  - step: ["completion/peek/discard", "completion/peek/claim-discard"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "2.6"]
    cause: [hang]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting (reproducer peek_and_discard)"
  - step: ["completion/peek/discard", "completion/peek/claim-discard"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [crash]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting (reproducer peek_and_discard)"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.0"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV (reproducer release_when_cancelled)"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV (reproducer release_when_cancelled)"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV (reproducer release_when_cancelled)"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV (reproducer release_when_cancelled)"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["udp;ofi_rxd", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV (reproducer release_when_cancelled)"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled (reproducer release_when_cancelled_in_use)"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled (reproducer release_when_cancelled_in_use)"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled (reproducer release_when_cancelled_in_use)"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["udp;ofi_rxd", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled (reproducer release_when_cancelled_in_use)"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm", "udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A multi-receive buffer that a message overruns is never released (reproducer release_when_truncated)"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A multi-receive buffer that a message overruns is never released (reproducer release_when_truncated)"
  - step: ["completion/release/default-threshold"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "The reported default FI_OPT_MIN_MULTI_RECV is not applied (reproducer release_at_default_threshold)"
  - step: ["completion/release/two-senders"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer (reproducer release_after_two_senders)"
  - step: ["completion/release/two-senders"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer (reproducer release_after_two_senders)"
  - step: ["completion/release/two-senders"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer (reproducer release_after_two_senders)"
  - step: ["truncate/tagged/large/*", "recover/truncation/*/medium/*", "recover/truncation/*/large/*"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Truncating a message of over 4 KiB loops for ever inside the provider (reproducer after_large_truncation)"
  - step: ["truncate/*/*/length"]
    provider: ["tcp;ofi_rxm", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "len of a truncated receive counts the whole message, not the bytes placed (reproducer truncated_len_when_unexpected)"
  - step: ["truncate/*/*/overflow"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0 (reproducer truncated_olen)"
  - step: ["truncate/*/*/overflow"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "olen of a truncated receive is 0 (reproducer truncated_olen)"
  - step: ["truncate/*/small/overflow"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "olen of a truncated receive is 0 (reproducer truncated_olen)"
  - step: ["truncate/*/small/overflow"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0 (reproducer truncated_olen)"
  - step: ["truncate/tagged-data/small/flag-remote-cq-data"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data (reproducer truncated_data)"
  - step: ["truncate/tagged-data/small/data"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data (reproducer truncated_data)"
  - step: ["recover/truncation/*/medium/unexpected"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A truncated segmented message that came before its receive completes it twice (reproducer truncated_twice)"
  - step: ["recover/truncation/*/medium/*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [crash]
    reason: "Truncating a segmented message crashes, or spoils the next receive (reproducer after_medium_truncation)"
  - step: ["recover/truncation/msg/medium/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Truncating a segmented message crashes, or spoils the next receive (reproducer after_medium_truncation)"
  - step: ["recover/truncation/tagged/medium/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Truncating a segmented message crashes, or spoils the next receive (reproducer after_medium_truncation)"
  - step:
      - "recover/truncation/*/*/posted"
      - "recover/truncation/msg/*/*"
      - "recover/truncation/*/medium/*"
      - "recover/truncation/*/large/*"
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "The message behind a truncated one completes at the sender and never arrives (reproducer after_small_truncation)"
  - step: ["recover/truncation/*/small/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.15", "1.17"]
    cause: [hang]
    reason: "The message behind a truncated one completes at the sender and never arrives (reproducer after_small_truncation)"
  - step: ["exhaust/transmit/msg", "exhaust/transmit/tagged"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.15", "1.17", "1.22", "2.0", "2.1"]
    cause: [hang]
    reason: "A full transmit queue drops sends and returns 0 (reproducer sends_without_progress)"
  - step: ["exhaust/receive/*"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A full receive queue returns -FI_ENOMEM, not -FI_EAGAIN (reproducer receives_beyond_queue)"
  - step: ["exhaust/cq/cancelled"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Error completions beyond the size of the queue are lost (reproducer cancels_into_small_queue)"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "Without ordering, a write with a bad key succeeds or never completes (reproducer unordered_write_with_bad_key)"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Without ordering, a write with a bad key succeeds or never completes (reproducer unordered_write_with_bad_key)"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Without ordering, a write with a bad key succeeds or never completes (reproducer unordered_write_with_bad_key)"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write with a bad key gets no error (reproducer write_with_bad_key)"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write with a bad key gets no error (reproducer write_with_bad_key)"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write with a bad key gets no error (reproducer write_with_bad_key)"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read with a bad key gets no error (reproducer read_with_bad_key)"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read with a bad key gets no error (reproducer read_with_bad_key)"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read with a bad key gets no error (reproducer read_with_bad_key)"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write past the region gets no error (reproducer write_past_the_end)"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write past the region gets no error (reproducer write_past_the_end)"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write past the region gets no error (reproducer write_past_the_end)"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read past the region gets no error (reproducer read_past_the_end)"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read past the region gets no error (reproducer read_past_the_end)"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read past the region gets no error (reproducer read_past_the_end)"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error (reproducer write_without_access)"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error (reproducer write_without_access)"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error (reproducer write_without_access)"
  - step: ["register/closed-key/write"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write with a closed key gets no error (reproducer write_with_closed_key)"
  - step: ["register/closed-key/write"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write with a closed key gets no error (reproducer write_with_closed_key)"
  - step: ["register/closed-key/write"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write with a closed key gets no error (reproducer write_with_closed_key)"
  - step: ["register/closed-key/read"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read with a closed key gets no error (reproducer read_with_closed_key)"
  - step: ["register/closed-key/read"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read with a closed key gets no error (reproducer read_with_closed_key)"
  - step: ["register/closed-key/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read with a closed key gets no error (reproducer read_with_closed_key)"
  - step: ["recover/carry-on/*/write"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "After a refused write, the next one never completes (reproducer write_after_refusal)"
  - step: ["recover/carry-on/*/write"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "After a refused write, the next one never completes (reproducer write_after_refusal)"
  - step: ["recover/carry-on/*/read"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "After a refused read, the next one never completes (reproducer read_after_refusal)"
  - step: ["recover/carry-on/*/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "After a refused read, the next one never completes (reproducer read_after_refusal)"
  - step: ["wait/idle/after-traffic", "wait/idle/after-error", "wait/idle/after-peer-closed"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The wait descriptor stays ready when idle, once there has been a completion (reproducer idle_descriptor)"
  - step: ["wait/sread/timeout"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "fi_cq_sread ignores its timeout (reproducer sread_ended_by_timeout)"
  - step: ["wait/sread/error"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "An error completion does not wake fi_cq_sread (reproducer sread_ended_by_error)"
  - step: ["wait/sread/signal"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_signal makes fi_cq_sread return -FI_ECANCELED, not -FI_EAGAIN (reproducer sread_ended_by_signal)"
  - step: ["soak/churn"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.15", "1.17", "1.22", "2.0", "2.1", "2.3", "2.4", "2.6"]
    cause: ["peer-lost"]
    intermittent: true
    reason: "The first message from a new endpoint on a closed one's port completes and never arrives (reproducer send_from_reused_address)"
  - step: ["gather/write/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [corrupt, crash, violation, "peer-lost"]
    reason: "Each piece of a gathered write after the first lands at twice its offset (reproducer gathered_write_misplaced)"
  - step: ["faults/*/read"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "Within a node, fi_cq_read blocks for 2 s on each packet that it owes a lost reader (reproducer read_of_absent_peer_blocks)"
  - step: ["faults/*-client/read"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [corrupt]
    intermittent: true
    reason: "Within a node, a read whose process stalls for 2 s completes with packets missing (reproducer late_read_has_holes)"
  - step: ["faults/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [crash]
    intermittent: true
    reason: "fi_close frees its table of handlers, and then runs one for a request that arrives (reproducer close_with_request_arriving)"
