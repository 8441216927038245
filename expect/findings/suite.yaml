# Programs that the fuzzer has shrunk, each on the providers that fail it. See docs/fuzzing.md.
#   fabtrun --suite suite.yaml --expect known
format: 1
name: findings
steps:
  - {name: findings/directed-beside-any/shm, provider: "shm", program: directed-beside-any.txt}
  - {name: findings/directed-beside-any/rxm, provider: "tcp;ofi_rxm", program: directed-beside-any.txt}
  - {name: findings/cancel-directed/shm, provider: "shm", program: cancel-directed.txt}
  - {name: findings/cancel-directed/rxm, provider: "tcp;ofi_rxm", program: cancel-directed.txt}
  - {name: findings/other-endpoint/tcp, provider: "tcp", program: other-endpoint.txt}
  - {name: findings/discard-segments/rxm, provider: "tcp;ofi_rxm", program: discard-segments.txt}
  - {name: findings/truncate-buffered/shm, provider: "shm", program: truncate-buffered.txt}
  - {name: findings/truncate-segments/shm, provider: "shm", program: truncate-segments.txt}
  - {name: findings/truncate-loop/shm, provider: "shm", program: truncate-loop.txt}
  - {name: findings/truncate-olen/shm, provider: "shm", program: truncate-olen.txt}
  - {name: findings/truncate-olen/tcp, provider: "tcp", program: truncate-olen.txt}
  - {name: findings/truncate-data/shm, provider: "shm", program: truncate-data.txt}
  - {name: findings/truncate-len/rxm, provider: "tcp;ofi_rxm", program: truncate-len.txt}
  - {name: findings/early-option/shm, provider: "shm", program: early-option.txt}
  - {name: findings/early-insert/shm, provider: "shm", program: early-insert.txt}
  - {name: findings/busy-av/shm, provider: "shm", program: busy-av.txt}
  - {name: findings/busy-cq/rxm, provider: "tcp;ofi_rxm", program: busy-cq.txt}
  - {name: findings/bad-key/shm, provider: "shm", program: bad-key.txt}
  - {name: findings/one-process/shm, provider: "shm", program: one-process.txt}
  - {name: findings/discard-rendezvous/rxm, provider: "tcp;ofi_rxm", program: discard-rendezvous.txt}
  - {name: findings/discard-heap/tcp, provider: "tcp", program: discard-heap.txt}
  - {name: findings/close-sending/rxm, provider: "tcp;ofi_rxm", program: close-sending.txt}
  - {name: findings/close-aloud/tcp, provider: "tcp", program: close-aloud.txt}
  - {name: findings/directed-ignored/tcp, provider: "tcp", program: directed-ignored.txt}
  - {name: findings/passive-peer/tcp, provider: "tcp", program: passive-peer.txt}
  - {name: findings/truncate-empty/tcp, provider: "tcp", program: truncate-empty.txt}
  - {name: findings/rendezvous-twice/tcp, provider: "tcp", program: rendezvous-twice.txt}
  - {name: findings/enable-after-close/shm, provider: "shm", program: enable-after-close.txt}
  - {name: findings/half-arrived/tcp, provider: "tcp", program: half-arrived.txt}
