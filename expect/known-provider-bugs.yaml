# Provider bugs that the conformance suite finds. fabtrun has them built in, as --expect known.
# Each names only the releases and causes with which it was seen. `fabtrun reproduce` prints a case as C;
# a bug that another suite finds names its program in test/reproducers.
format: 1
failures:
  - step: ["option/set/min-multi-recv/before-enable", "option/min-multi-recv/kept"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "fi_setopt before fi_enable crashes"
  - step: ["option/get/min-multi-recv/before-enable"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_getopt before fi_enable crashes"
  - step: ["option/get/*/before-enable"]
    provider: ["shm"]
    libfabric: ["1.22", "2.6"]
    cause: [crash]
    reason: "fi_getopt before fi_enable crashes"
  - step: ["address/insert/before-enable"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "fi_av_insert between fi_ep_bind and fi_enable crashes"
  - step: ["address/remove/index-reused"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "A send to a peer inserted after another was removed crashes its receiver"
  - step: ["address/remove/unused/*"]
    provider: ["sockets"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_av_remove of a peer never spoken to returns -FI_EINVAL"
  - step: ["endpoint/close/unbound"]
    provider: ["net", "tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_close of an endpoint that was never bound crashes"
  - step: ["endpoint/silent/*"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "fi_close reports pending receives as cancelled, instead of dropping them silently"
  - step: ["endpoint/silent/*"]
    provider: ["net", "shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_close reports pending receives as cancelled, instead of dropping them silently"
  - step:
      - "endpoint/discard/unexpected/*"
      - "endpoint/discard/strangers/*"
      - "endpoint/discard/unexpected-large/rich"
      - "endpoint/discard/sends/rich"
      - "endpoint/discard/mid-message/rich"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy"
  - step:
      - "endpoint/discard/unexpected-large/rich"
      - "endpoint/discard/sends/rich"
      - "endpoint/discard/mid-message/rich"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy"
  - step: ["endpoint/outlive-sender/tagged"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A delivered message is lost when its sender closes"
  - step: ["endpoint/busy/cq"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes"
  - step: ["endpoint/busy/cq"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes"
  - step: ["endpoint/busy/av"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A refused fi_close of an address vector breaks it; the next send crashes"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["tcp"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA"
  - step: ["completion/write-data/target/flag-rma"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_RMA"
  - step: ["completion/write-data/target/flag-remote-write"]
    provider: ["shm"]
    libfabric: ["2.0", "2.1", "2.3"]
    cause: [violation]
    reason: "The target of fi_writedata gets no FI_REMOTE_WRITE"
  - step:
      - "completion/msg-data/target/flag-remote-cq-data"
      - "completion/tagged-data/target/flag-remote-cq-data"
      - "completion/multi-recv/flag-remote-cq-data"
      - "truncate/tagged-data/small/flag-remote-cq-data"
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A message that arrives before its receive loses FI_REMOTE_CQ_DATA"
  - step: ["completion/source/not-requested"]
    provider: ["tcp", "shm", "udp;ofi_rxd"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "Without FI_SOURCE, fi_cq_readfrom leaves the source unwritten"
  - step: ["completion/source/not-requested"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "Without FI_SOURCE, fi_cq_readfrom leaves the source unwritten"
  - step: ["completion/source/known"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_readfrom gives address 0 for every sender"
  - step: ["completion/source/unknown"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_cq_readfrom gives another peer's address for an unknown sender"
  - step: ["completion/source/unknown"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_readfrom gives another peer's address for an unknown sender"
  - step: ["completion/selective/*/per-call"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "Calls without flags complete despite FI_SELECTIVE_COMPLETION"
  - step: ["completion/directed/msg"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "An untagged directed receive takes any sender's message"
  - step: ["completion/directed/msg"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "An untagged directed receive takes any sender's message"
  - step: ["completion/inject/msg", "completion/inject/tagged"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A send with FI_INJECT completes without its context"
  - step: ["completion/empty/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read of no bytes never completes"
  - step: ["completion/empty/write", "completion/empty/write-data"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A write of no bytes with FI_DELIVERY_COMPLETE never completes"
  - step: ["completion/peek/absent"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "FI_PEEK is taken for an ordinary receive"
  - step:
      - "completion/peek/found"
      - "completion/peek/claim"
      - "completion/peek/discard"
      - "completion/peek/claim-discard"
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "FI_PEEK is taken for an ordinary receive"
  - step: ["completion/peek/claim"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received"
  - step: ["completion/peek/claim"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received"
  - step: ["completion/peek/discard", "completion/peek/claim-discard"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "2.6"]
    cause: [hang]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step: ["completion/peek/discard", "completion/peek/claim-discard"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [crash]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.0"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/multi-recv/flag-multi-recv"]
    provider: ["udp;ofi_rxd", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled"
  - step: ["cancel/used-multi-recv/flag-multi-recv"]
    provider: ["udp;ofi_rxd", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A partly used multi-receive buffer gets no FI_MULTI_RECV when cancelled"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["tcp;ofi_rxm", "udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A multi-receive buffer that a message overruns is never released"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A multi-receive buffer that a message overruns is never released"
  - step: ["completion/release/default-threshold"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "The reported default FI_OPT_MIN_MULTI_RECV is not applied"
  - step: ["completion/release/two-senders"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer"
  - step: ["completion/release/two-senders"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer"
  - step: ["completion/release/two-senders"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "FI_MULTI_RECV comes while another message is still arriving in the buffer"
  - step: ["truncate/tagged/large/*", "recover/truncation/*/medium/*", "recover/truncation/*/large/*"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Truncating a message of over 4 KiB loops for ever inside the provider"
  - step: ["truncate/*/*/length"]
    provider: ["tcp;ofi_rxm", "sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "len of a truncated receive counts the whole message, not the bytes placed"
  - step: ["truncate/*/*/overflow"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["truncate/*/*/overflow"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["truncate/*/small/overflow"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["truncate/*/small/overflow"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["truncate/tagged-data/small/flag-remote-cq-data"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data"
  - step: ["truncate/tagged-data/small/data"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data"
  - step: ["recover/truncation/*/medium/unexpected"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A truncated segmented message that came before its receive completes it twice"
  - step: ["recover/truncation/*/medium/*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [crash]
    reason: "Truncating a segmented message crashes, or spoils the next receive"
  - step: ["recover/truncation/msg/medium/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Truncating a segmented message crashes, or spoils the next receive"
  - step: ["recover/truncation/tagged/medium/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Truncating a segmented message crashes, or spoils the next receive"
  - step:
      - "recover/truncation/*/*/posted"
      - "recover/truncation/msg/*/*"
      - "recover/truncation/*/medium/*"
      - "recover/truncation/*/large/*"
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "The message behind a truncated one completes at the sender and never arrives"
  - step: ["recover/truncation/*/small/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.15", "1.17"]
    cause: [hang]
    reason: "The message behind a truncated one completes at the sender and never arrives"
  - step: ["exhaust/transmit/msg", "exhaust/transmit/tagged"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.15", "1.17", "1.22", "2.0", "2.1"]
    cause: [hang]
    reason: "A full transmit queue drops sends and returns 0"
  - step: ["exhaust/receive/*"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A full receive queue returns -FI_ENOMEM, not -FI_EAGAIN"
  - step: ["exhaust/cq/cancelled"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Error completions beyond the size of the queue are lost"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "Without ordering, a write with a bad key succeeds or never completes"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Without ordering, a write with a bad key succeeds or never completes"
  - step: ["recover/refused/bad-key/write/unordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "Without ordering, a write with a bad key succeeds or never completes"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write with a bad key gets no error"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write with a bad key gets no error"
  - step: ["recover/refused/bad-key/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write with a bad key gets no error"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read with a bad key gets no error"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read with a bad key gets no error"
  - step: ["recover/refused/bad-key/read/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read with a bad key gets no error"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write past the region gets no error"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write past the region gets no error"
  - step: ["recover/refused/out-of-range/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write past the region gets no error"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read past the region gets no error"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read past the region gets no error"
  - step: ["recover/refused/out-of-range/read/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read past the region gets no error"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error"
  - step: ["recover/refused/no-access/write/ordered"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write to a region without FI_REMOTE_WRITE gets no error"
  - step: ["register/closed-key/write"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A write with a closed key gets no error"
  - step: ["register/closed-key/write"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write with a closed key gets no error"
  - step: ["register/closed-key/write"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A write with a closed key gets no error"
  - step: ["register/closed-key/read"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A read with a closed key gets no error"
  - step: ["register/closed-key/read"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A read with a closed key gets no error"
  - step: ["register/closed-key/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A read with a closed key gets no error"
  - step: ["recover/carry-on/*/write"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "After a refused write, the next one never completes"
  - step: ["recover/carry-on/*/write"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "After a refused write, the next one never completes"
  - step: ["recover/carry-on/*/read"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "After a refused read, the next one never completes"
  - step: ["recover/carry-on/*/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "After a refused read, the next one never completes"
  - step: ["wait/idle/after-traffic", "wait/idle/after-error", "wait/idle/after-peer-closed"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The wait descriptor stays ready when idle, once there has been a completion"
  - step: ["wait/sread/timeout"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "fi_cq_sread ignores its timeout"
  - step: ["wait/sread/error"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "An error completion does not wake fi_cq_sread"
  - step: ["wait/sread/signal"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_cq_signal makes fi_cq_sread return -FI_ECANCELED, not -FI_EAGAIN"
  # The fuzzer's findings, and its programs in findings/. A campaign steers round the features in each pattern.
  - step: ["findings/directed-beside-any/*", "fuzz/*/*/*msg*directed*"]
    provider: ["shm", "tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [crash, hang, corrupt, violation]
    reason: "With a directed and an undirected untagged receive posted, a message crashes or hangs its receiver"
  - step: ["findings/cancel-directed/*"]
    provider: ["shm", "tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Cancelling a directed untagged receive crashes"
  - step: ["findings/other-endpoint/*", "fuzz/corrupt/bytes/*tagged*unexpected*beside*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [corrupt]
    reason: "A tagged receive takes a message that waits for another endpoint of its domain"
  - step: ["findings/discard-segments/*", "fuzz/*/close/*medium*discard*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [hang, crash]
    intermittent: true
    reason: "After FI_DISCARD of a segmented message and one more message, fi_close does not return"
  - step: ["findings/truncate-buffered/*", "fuzz/crash/post/*unexpected*truncate*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Truncating a short unexpected message with FI_DELIVERY_COMPLETE crashes"
  - step: ["findings/truncate-segments/*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Without CMA, a truncated receive never completes"
  - step: ["findings/truncate-loop/*", "fuzz/hang/*/*medium*truncate*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Truncating a message of over 4 KiB loops for ever inside the provider"
  - step: ["findings/truncate-olen/*", "fuzz/violation/olen/*truncate*"]
    provider: ["shm", "tcp"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["findings/truncate-data/*", "fuzz/violation/cq-data/*data*truncate*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data"
  - step: ["findings/truncate-len/*", "fuzz/violation/len/*truncate*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "len of a truncated receive counts the whole message, not the bytes placed"
  - step: ["findings/early-option/*", "fuzz/crash/getoption/*early-option*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_getopt before fi_enable crashes"
  - step: ["findings/early-insert/*", "fuzz/crash/insert/*early-insert*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_av_insert between fi_ep_bind and fi_enable crashes"
  - step: ["findings/busy-av/*", "fuzz/crash/*/*busy*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A refused fi_close of an address vector breaks it; the next send crashes"
  - step: ["findings/busy-cq/*", "fuzz/crash/*/*busy*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes"
  - step: ["findings/bad-key/*", "fuzz/violation/access/*refused*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A write with a bad key gets no error"
  - step: ["findings/one-process/*", "fuzz/hang/completion/*medium*one-process*", "fuzz/hang/completion/*atomic*one-process*", "fuzz/hang/completion/*read*one-process*", "fuzz/hang/completion/*delivery*one-process*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Between two endpoints of one process, a message above the inject size crashes or never completes"
  - step: ["findings/discard-rendezvous/*", "fuzz/hang/completion/*large*discard*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step: ["findings/discard-heap/*", "fuzz/crash/*/*medium*discard*other-protocol*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [crash]
    intermittent: true
    reason: "FI_DISCARD of a message that goes by rendezvous corrupts the heap"
  - step: ["findings/close-sending/*", "fuzz/violation/close/*large*close*", "fuzz/violation/close/*medium*close*low-limits*", "fuzz/violation/close/*large*truncate*", "fuzz/violation/close/*large*cancel*", "fuzz/violation/close/*large*refused*", "fuzz/violation/close/*medium*cancel*low-limits*", "fuzz/violation/close/*medium*refused*low-limits*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy"
  - step: ["findings/close-aloud/*", "fuzz/violation/silence/*close*beside*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_close reports pending receives as cancelled, instead of dropping them silently"
  - step: ["findings/directed-ignored/*", "fuzz/hang/completion/*msg*directed*peers*", "fuzz/hang/completion/*msg*directed*close*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "An untagged directed receive takes any sender's message"
  - step: ["findings/passive-peer/*", "fuzz/hang/*/*withhold*auto*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["findings/truncate-empty/*", "fuzz/hang/completion/*empty*truncate*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "A receive of no bytes never completes if its message has some"
  - step: ["findings/rendezvous-twice/*", "fuzz/violation/entry/*tagged*medium*close*other-protocol*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A send or a receive by rendezvous fails twice if its peer closes"
  - step: ["findings/enable-after-close/*", "fuzz/crash/enable/*close*one-process*beside*"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_enable crashes if its address vector holds a closed endpoint of the same process"
  - step: ["findings/half-arrived/*", "fuzz/crash/*/*tagged*huge*unexpected*withhold*close*"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "After a sender closes in the middle of an unexpected message, fi_close of the receiver crashes"
  # The later groups, and the providers that no package carries.
  - step:
      - "low-limits/completion/peek/claim"
      - "low-limits/completion/peek/discard"
      - "low-limits/completion/peek/claim-discard"
      - "low-limits/vector/tagged/medium"
      - "low-limits/straddle/tagged"
      - "low-limits/halfway/tagged/receive"
      - "low-limits/match/one-tag/minimal"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "With small buffers, a tagged message never arrives"
  - step: ["address/insert/before-enable"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "fi_av_insert before fi_enable makes the first send block"
  - step: ["address/name/short-buffer"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_getname leaves addrlen unchanged when it succeeds"
  - step: ["endpoint/silent/tagged", "endpoint/reopen/*"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash, violation]
    reason: "A second endpoint on a queue and address vector crashes, or cannot be enabled"
  - step:
      - "endpoint/busy/*"
      - "life/busy/fabric"
      - "life/busy/domain-cq"
      - "life/busy/domain-av"
      - "life/busy/domain-endpoint"
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A refused fi_close breaks its object, and the next call crashes"
  - step: ["completion/selective/tagged/by-default"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "FI_COMPLETION among the default flags brings no completion"
  - step: ["truncate/tagged/small/overflow"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["truncate/tagged-data/small/data"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A truncated receive loses its remote CQ data"
  - step: ["truncate/tagged/large/*", "recover/truncation/tagged/medium/*", "recover/truncation/tagged/large/*"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Truncating a message of over 4 KiB loops for ever inside the provider"
  - step: ["cancel/*", "exhaust/cq/cancelled", "wait/idle/after-error", "wait/queued/error", "wait/sread/error"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_cancel crashes"
  - step: ["wait/sread/completion"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "A completion does not end fi_cq_sread"
  - step: ["peer/one-process"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Between two endpoints of one process, a message above the inject size crashes or never completes"
  - step: ["threads/traffic/domain"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "Threads that each have their own domains block"
  - step: ["av/lookup", "av/lookup-short", "av/straddr", "av/churn"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_av_lookup is missing, and fi_av_straddr gives no size"
  - step: ["getinfo/caps-granted", "getinfo/modes", "getinfo/attributes", "getinfo/limits"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_getinfo ignores all hints but a process's first"
  - step: ["address/insert/before-enable"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_av_insert between fi_ep_bind and fi_enable crashes"
  - step:
      - "halfway/tagged/sender-closes"
      - "other-protocol/halfway/tagged/sender-closes"
      - "other-protocol/endpoint/discard/sends/rich"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "After closing an endpoint with a large send pending, the domain stays busy"
  - step: ["other-protocol/completion/peek/discard", "other-protocol/completion/peek/claim-discard"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step:
      - "other-protocol/completion/peek/discard"
      - "other-protocol/completion/peek/claim-discard"
      - "low-limits/completion/peek/discard"
      - "low-limits/completion/peek/claim-discard"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [crash]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step:
      - "other-protocol/completion/peek/discard"
      - "other-protocol/completion/peek/claim-discard"
      - "low-limits/completion/peek/discard"
      - "low-limits/completion/peek/claim-discard"
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step: ["other-protocol/completion/peek/claim", "low-limits/completion/peek/claim"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received"
  - step: ["threads/share/insert", "av/churn"]
    provider: ["sockets"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_av_remove of a peer never spoken to returns -FI_EINVAL"
  - step: ["exhaust/short/*"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A full transmit queue drops sends and returns 0"
  - step: ["exhaust/mixed/fetch", "exhaust/mixed/read"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [crash, violation]
    reason: "Fetching atomics among other traffic crash, or complete twice"
  - step: ["exhaust/mixed/write", "exhaust/mixed/send"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "An injecting call blocks on a full queue until the peer makes progress"
  - step: ["peer/churn/*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [leak]
    intermittent: true
    reason: "Over shared memory, a client that has closed and been removed stays mapped"
  - step: ["peer/churn/removed-first"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [leak]
    intermittent: true
    reason: "Over shared memory, a client that has closed and been removed stays mapped"
  - step: ["peer/churn/closed-first", "peer/leaves/closes/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Once a process has closed its first endpoint, a first send to another of them blocks, and then aborts"
  - step: ["life/taken/setname"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_enable crashes if the name from fi_setname is taken"
  - step: ["av/several/statuses"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_av_insert takes FI_SYNC_ERR, and writes no status"
  - step: ["av/several/statuses"]
    provider: ["ucx", "lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_av_insert takes FI_SYNC_ERR, and writes no status"
  - step: ["av/several/completion"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "An address vector sends through its last endpoint only, so over tcp the first one waits for ever"
  - step: ["threads/share/insert"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash]
    intermittent: true
    reason: "Insertions by several threads share a slot, and removing it twice crashes"
  - step: ["av/several/no-output"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_av_insert into a table crashes without an array for the results"
  - step: ["av/range/*"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_av_insertsym writes every result to the first element of its array"
  - step: ["av/range/completion"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Under FI_THREAD_COMPLETION, fi_av_insertsym serves only one endpoint, and a send from another crashes"
  - step: ["av/service/completion"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Under FI_THREAD_COMPLETION, fi_av_insertsvc deadlocks"
  - step: ["cancel/*multi-recv/flag-multi-recv"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["cancel/*multi-recv/flag-multi-recv"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A multi-receive buffer that a message overruns is never released"
  - step: ["truncate/*/length"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "len of a truncated receive counts the whole message, not the bytes placed"
  - step: ["truncate/tagged/large/overflow"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "olen of a truncated receive is 0"
  - step: ["completion/selective/msg/per-call", "completion/selective/tagged/per-call"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Calls without flags complete despite FI_SELECTIVE_COMPLETION"
  - step: ["peer/returns/exits/kept"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "A client that exits and comes back under the same name deadlocks or crashes the server"
  - step: ["peer/returns/exits/kept"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "A client that exits and comes back under the same name deadlocks or crashes the server"
  - step: ["peer/returns/closes/kept"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A client that reopens its endpoint under the same name cannot send"
  - step: ["peer/one-process"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "Between two endpoints of one process, a message above the inject size crashes or never completes"
  - step: ["av/lookup-absent"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "fi_av_lookup of an fi_addr_t that was never given out crashes or succeeds"
  - step: ["av/lookup-absent"]
    provider: ["tcp"]
    libfabric: ["1.22"]
    cause: [violation]
    reason: "fi_av_lookup of an fi_addr_t that was never given out crashes or succeeds"
  - step: ["av/lookup-absent"]
    provider: ["tcp;ofi_rxm", "shm", "sockets"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "fi_av_lookup of an fi_addr_t that was never given out crashes or succeeds"
  - step: ["life/early/cq-read"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "Reading a queue crashes while an endpoint is bound to it and not yet enabled"
  - step: ["life/early/cq-read"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "Reading a queue crashes while an endpoint is bound to it and not yet enabled"
  - step: ["life/early/cq-read"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "Reading a queue crashes while an endpoint is bound to it and not yet enabled"
  - step: ["threads/share/endpoints"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    intermittent: true
    reason: "Reading a queue crashes or blocks while another thread opens or closes an endpoint on it"
  - step: ["threads/share/endpoints"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    intermittent: true
    reason: "Reading a queue crashes or blocks while another thread opens or closes an endpoint on it"
  - step: ["threads/share/endpoints"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "Reading a queue crashes or blocks while another thread opens or closes an endpoint on it"
  - step: ["threads/share/endpoints"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    intermittent: true
    reason: "Reading a queue crashes or blocks while another thread opens or closes an endpoint on it"
  - step: ["life/busy/domain-*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "A refused fi_close of a domain frees part of it; the next one crashes"
  - step: ["life/busy/domain-*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash, violation]
    reason: "A refused fi_close of a domain frees part of it; the next one crashes"
  - step: ["life/busy/domain-cq", "life/busy/domain-mr", "life/busy/domain-counter"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [crash]
    reason: "A refused fi_close of a domain frees part of it; the next one crashes"
  - step: ["life/busy/fabric"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "fi_close of a fabric succeeds while it has a domain"
  - step: ["life/leak/queues", "life/leak/endpoint", "life/leak/traffic"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [leak]
    intermittent: true
    reason: "Opening and closing leaks memory"
  - step: ["life/leak/endpoint", "life/leak/traffic"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [leak]
    intermittent: true
    reason: "Opening and closing leaks memory"
  - step: ["life/leak/endpoint", "life/leak/traffic"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["2.6"]
    cause: [leak]
    intermittent: true
    reason: "Opening and closing leaks memory"
  - step: ["life/leak/*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [leak]
    intermittent: true
    reason: "Opening and closing leaks memory"
  - step: ["progress/tagged/target"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["progress/write/target", "progress/read/target"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["progress/*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["progress/msg/target", "progress/tagged/target"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.22"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["counter/remote/*"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [hang]
    reason: "FI_RMA_EVENT is granted, and remote accesses are not counted"
  - step: ["other-protocol/completion/peek/*discard"]
    provider: ["tcp"]
    libfabric: ["1.22", "2.6"]
    cause: [crash]
    intermittent: true
    reason: "FI_DISCARD of a message that goes by rendezvous corrupts the heap"
  - step: ["option/min-multi-recv/kept", "completion/multi-recv/*", "completion/release/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [corrupt, hang, violation]
    reason: "With two multi-receive buffers posted, messages alternate between them or never complete"
  - step: ["option/min-multi-recv/kept", "completion/multi-recv/*", "completion/release/*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [corrupt, hang, violation]
    reason: "With two multi-receive buffers posted, messages alternate between them or never complete"
  - step: ["atomic/fetch/real", "atomic/fetch/complex", "atomic/fetch/long-double"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Fetching logical atomics are advertised for floating types, and then refused by the target"
  - step: ["life/busy/fabric"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_close of a fabric succeeds while it has a domain"
  - step: ["life/busy/domain-*", "life/busy/counter", "context/scalable/busy"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_close of a domain, counter or scalable endpoint that is in use succeeds"
  - step: ["life/leak/traffic"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [leak]
    reason: "Opening and closing leaks memory"
  - step: ["context/shared/transmit"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "A queue does not poll a shared transmit context that was bound after it"
  - step: ["endpoint/busy/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_close of a queue or address vector that is in use succeeds"
  - step: ["endpoint/busy/av"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_close of a queue or address vector that is in use succeeds"
  - step: ["completion/source/known", "completion/source/not-requested"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_cq_readfrom fails with FI_EADDRNOTAVAIL for a sender that was inserted"
  - step: ["wait/wake/msg/target", "wait/wake/tagged/target", "wait/wake/msg/initiator", "wait/wake/first-contact"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    intermittent: true
    reason: "The wait descriptor stays silent when a message arrives"
  - step: ["vector/write/*", "vector/empty-segments/write"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A gathered write of more than a few hundred bytes is refused by its target"
  - step:
      - "address/remove/unused/minimal"
      - "address/remove/used/minimal"
      - "address/remove/used/rich"
      - "address/remove/index-reused"
      - "threads/share/insert"
      - "peer/churn/removed-first"
      - "av/several/safe"
      - "av/several/domain"
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "fi_av_remove blocks until the peer makes progress"
  - step: ["endpoint/reopen/*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A send from a second endpoint on an address vector crashes"
  - step:
      - "completion/delivery"
      - "completion/selective/write/*"
      - "exhaust/transmit/write"
      - "vector/write/large"
      - "register/remap/write"
      - "register/local/*/write"
      - "straddle/write"
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [corrupt]
    intermittent: true
    reason: "A write with FI_DELIVERY_COMPLETE completes before its data has landed"
  - step: ["recover/refused/*", "register/closed-key/*"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "An access past the region, without the right or with a closed key succeeds"
  - step: ["exhaust/inject/*", "counter/flood/msg", "counter/flood/tagged", "counter/flood/write"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "An injecting call blocks on a full queue until the peer makes progress"
  - step: ["av/lookup", "av/lookup-short", "av/straddr", "av/churn"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash, violation]
    reason: "fi_av_lookup crashes, and fi_av_straddr gives no size"
  - step: ["getinfo/print"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_tostr_r overruns a short buffer"
  - step: ["connect/server-gives-up"]
    provider: ["tcp"]
    libfabric: ["1.22"]
    cause: [hang]
    reason: "fi_connect never ends if the peer closes its endpoint without accepting"
  - step: ["progress/write/target", "progress/read/target"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["counter/each/tagged", "counter/flood/tagged"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "With a counter bound, receiving a tagged message that has waited crashes"
  - step: ["counter/remote/*"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "FI_RMA_EVENT is granted, and remote accesses are not counted"
  - step: ["threads/share/register"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation, crash]
    intermittent: true
    reason: "fi_close of a region fails or crashes while other threads register"
  - step: ["life/early/enable-without-av"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_enable without an address vector crashes"
  - step: ["life/leak/endpoint", "life/leak/traffic"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [leak]
    reason: "Opening and closing leaks memory"
  - step: ["av/lookup-absent"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_av_lookup of an fi_addr_t that was never given out crashes or succeeds"
  - step: ["connect/server-gives-up"]
    provider: ["net"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "fi_connect never ends if the peer closes its endpoint without accepting"
  - step: ["connect/server-gives-up"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "fi_connect never ends if the peer closes its endpoint without accepting"
  - step: ["life/early/enable-without-av"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_enable without an address vector crashes"
  - step: ["peer/dies/posted"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [violation]
    reason: "After a sender dies in a large message, the receiver's domain stays busy"
  - step: ["other-protocol/completion/peek/*"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "FI_PEEK is taken for an ordinary receive"
  - step: ["counter/flood/msg", "counter/flood/tagged"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [hang]
    reason: "A full transmit queue drops sends and returns 0"
  - step: ["datagram/full-cq"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "Once the completion queue has been full, a datagram's receive completes twice"
  - step: ["atomic/sums/fetch"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "Fetching atomics from two initiators crash their target"
  - step: ["av/lookup", "av/lookup-short", "av/churn"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    reason: "fi_av_lookup of the first address inserted returns -FI_ENODATA"
  - step: ["counter/calls/wait"]
    provider: ["sockets"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_cntr_wait returns at once, with a positive ETIMEDOUT"
  - step: ["progress/msg/initiator", "progress/tagged/initiator"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [hang]
    intermittent: true
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["match/wildcard/*", "other-protocol/match/wildcard/minimal"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A wildcard receive does not match a message that is already waiting"
  - step: ["counter/calls/wait"]
    provider: ["shm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "fi_cntr_wait ignores its timeout"
  - step: ["threads/share/insert"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [violation]
    intermittent: true
    reason: "fi_av_insert fails after many insertions and removals by several threads"
  - step: ["soak/churn"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.15", "1.17", "1.22", "2.0", "2.1", "2.3", "2.4", "2.6"]
    cause: ["peer-lost"]
    intermittent: true
    reason: "The first message from a new endpoint on a closed one's port completes and never arrives (reproducer send_from_reused_address)"
  - step: ["soak/*"]
    provider: ["shm"]
    libfabric: ["2.0"]
    cause: [leak]
    reason: "fi_av_remove leaves the peer's memory mapped (reproducer removed_peer_stays_mapped)"
  - step: ["service/return"]
    provider: ["udp;ofi_rxd"]
    libfabric: ["1.17", "2.6"]
    cause: ["peer-lost"]
    reason: "The first message from a new endpoint on a closed one's port completes and never arrives (reproducer send_from_reused_address)"
  - step: ["service/return"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: [hang]
    reason: "A client that returns under its old name deadlocks the server in fi_cq_read (reproducer return_under_same_name)"
  - step: ["service/return"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22"]
    cause: [crash]
    reason: "A client that returns under its old name crashes the server in fi_cq_read (reproducer return_under_same_name)"
  - step: ["service/die", "service/return"]
    provider: ["shm"]
    libfabric: ["1.17", "1.22", "2.0", "2.1", "2.3", "2.4"]
    cause: ["peer-lost", hang]
    intermittent: true
    reason: "An operation that a dead peer never answers holds up those to every other peer (reproducer send_behind_dead_peer)"
  - step: ["service/die", "service/return"]
    provider: ["shm"]
    libfabric: ["2.6"]
    cause: ["peer-lost"]
    intermittent: true
    reason: "A sender that dies inside a send stops the receiver's queue for every other sender (reproducer sender_dies_in_send)"
  - step: ["service/*"]
    provider: ["shm"]
    libfabric: ["2.5", "2.6"]
    cause: [hang]
    intermittent: true
    reason: "fi_av_insert deadlocks with another thread's fi_cq_read that meets a new client (reproducer insert_while_clients_arrive)"
  - step: ["bandwidth/write/*"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: ["peer-lost"]
    intermittent: true
    reason: "A stream stops for ever when a full socket ends inside a header (reproducer stream_stops_at_split_header)"
  - step: ["gather/write/*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [corrupt, crash, violation, "peer-lost"]
    reason: "Each piece of a gathered write after the first lands at twice its offset (reproducer gathered_write_misplaced)"
  - step: ["register/local/local-mode/msg", "*register/local/local-mode/tagged"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [corrupt]
    reason: "With FI_MR_LOCAL kept, a rendezvous moves the bytes at the start of the region, not those of the buffer"
  - step: ["other-protocol/register/local/local-mode/*"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "With FI_MR_LOCAL kept, a rendezvous by write never completes"
  - step: ["other-protocol/overtake/last"]
    provider: ["tcp;ofi_rxm"]
    libfabric: ["1.17", "1.22"]
    cause: [corrupt]
    reason: "In a rendezvous by write, one sender's end completes another's receive"
  - step: ["connect/ended/receive"]
    provider: ["net", "tcp;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "A receive on a disconnected endpoint is taken, and never ends"
  - step: ["connect/ended/receive"]
    provider: ["sockets"]
    libfabric: ["1.17", "1.22", "2.6"]
    cause: [hang]
    reason: "A receive on a disconnected endpoint is taken, and never ends"
  - step: ["life/whole/completion-regions-first"]
    provider: ["tcp"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "Under FI_THREAD_COMPLETION, a local region that is older than the endpoints leaves the fabric busy"
  - step: ["getinfo/every/reach"]
    provider: ["tcp;ofi_rxm", "shm", "udp;ofi_rxd"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "caps has neither FI_LOCAL_COMM nor FI_REMOTE_COMM"
  - step: ["getinfo/every/domain-reach"]
    provider: ["net", "tcp;ofi_rxm", "shm", "udp;ofi_rxd", "sockets"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The domain's caps has neither FI_LOCAL_COMM nor FI_REMOTE_COMM"
  - step: ["getinfo/every/reach"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "caps has neither FI_LOCAL_COMM nor FI_REMOTE_COMM"
  - step: ["register/local/*/tagged"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash]
    reason: "A receive in several pieces, with descriptors, crashes"
  - step: ["life/whole/domain"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "A second endpoint on a domain cannot be enabled"
  - step: ["life/whole/domain-regions-first"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [violation]
    reason: "fi_mr_reg and fi_mr_regv are missing"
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
  - step: ["*/*reregister*"]
    provider: ["psm3"]
    libfabric: ["2.6"]
    cause: [crash, violation]
    intermittent: true
    reason: "Its receive thread looks up keys without a lock while regions come and go (reproducer write_beside_registration)"
  - step: ["faults/kill-*/*", "faults/restart-*/*", "service/die", "service/return"]
    provider: ["ucx"]
    libfabric: ["2.6"]
    cause: [crash]
    intermittent: true
    reason: "Over tcp, a post to a dead peer crashes, and so does a write that it left behind (reproducer send_to_dead_peer)"
  - step: ["gather/tagged/*"]
    provider: ["lnx"]
    libfabric: ["2.6"]
    cause: [crash]
    intermittent: true
    reason: "A receive's pieces after the first get stray descriptors (reproducer scattered_tagged_receive)"
  # On Soft-RoCE.
  - step: ["address/name/short-buffer"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_getname into a short buffer succeeds, with part of the address"
  - step: ["endpoint/close/unbound"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_close of an endpoint that was never bound crashes"
  - step: ["endpoint/busy/cq"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "A refused fi_close of a queue frees part of it; the next one crashes"
  - step: ["truncate/*/*/length"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "len of a truncated receive counts the whole message, not the bytes placed"
  - step: ["truncate/multi-recv/flag-multi-recv"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A multi-receive buffer that a message overruns is never released"
  - step: ["cancel/*multi-recv/flag-multi-recv"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A cancelled multi-receive buffer gets no FI_MULTI_RECV"
  - step: ["recover/carry-on/*"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "After a refused access, every later operation on that connection fails"
  - step: ["completion/source/not-requested"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "Without FI_SOURCE, fi_cq_readfrom leaves the source unwritten"
  - step: ["*completion/peek/claim"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A claimed message is found again, or cannot be received"
  - step: ["*completion/peek/*discard"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "FI_DISCARD of a long message crashes, or leaves its sender waiting"
  - step: ["recover/truncation/*/medium/*"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "Truncating a segmented message crashes, or spoils the next receive"
  - step: ["progress/msg/target", "progress/tagged/target"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "With FI_PROGRESS_AUTO, a transfer waits for its peer to read a queue"
  - step: ["life/early/cq-read", "threads/share/endpoints"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "Reading a queue crashes while an endpoint is bound to it and not yet enabled"
  - step: ["life/early/enable-without-av"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "fi_enable without an address vector crashes"
  - step: ["life/busy/domain-*"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    reason: "A refused fi_close of a domain frees part of it; the next one crashes"
  - step: ["av/lookup-absent"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_av_lookup of an fi_addr_t that was never given out crashes or succeeds"
  - step: ["getinfo/limits"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "A hint for more than the device's max_msg_size gets an answer with less"
  - step: ["getinfo/print"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "fi_tostr_r overruns a short buffer"
  - step: ["getinfo/every/reach"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "caps has neither FI_LOCAL_COMM nor FI_REMOTE_COMM"
  - step: ["getinfo/every/domain-reach"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [violation]
    reason: "The domain's caps has neither FI_LOCAL_COMM nor FI_REMOTE_COMM"
  - step: ["endpoint/discard/mid-message/rich"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [crash]
    intermittent: true
    reason: "Closing an endpoint with a message unread crashes"
  - step: ["other-protocol/cancel/*/matched", "other-protocol/exhaust/unexpected/tagged/large", "other-protocol/vector/*/large", "other-protocol/register/local/*", "other-protocol/straddle/*", "other-protocol/halfway/*", "other-protocol/overtake/*", "other-protocol/match/*", "other-protocol/counter/each/tagged"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [corrupt]
    reason: "A rendezvous by write moves no bytes, and completes"
  - step: ["connect/ended/*"]
    provider: ["verbs;ofi_rxm"]
    libfabric: ["1.17"]
    cause: [hang]
    reason: "An operation on a disconnected endpoint is taken, and never ends"
