# The built-in suites again, for a provider that has nothing but tagged messages.
format: 1
name: tagged
defaults:
  op: tagged
steps:
  - name: classic
    matrix:
      modes: [[contiguous], [contiguous, cancel], [contiguous, cacheless], [contiguous, reregister], [contiguous, wait]]
  - name: gather/tagged/classic
  - name: sessions/sessions
    modes: [contiguous]
    bytes: 760000
    sessions: 16
  - name: sessions/threads
    modes: [contiguous, pinned]
    bytes: 760000
    sessions: 8
  - name: sessions/clients
    modes: [contiguous]
    bytes: 760000
    sessions: 2
    processes: 4
  - name: perf/${size}
    matrix:
      size: [8, 4k, 64k, 4MiB]
      bidirectional: [false, true]
    modes: [contiguous]
    duration: 0.1
  - name: latency/tagged
    latency: true
    duration: 0.1
  - name: faults/${fault}/tagged
    matrix:
      fault: [kill-client, freeze-client, restart-client, kill-server, freeze-server]
    modes: [contiguous]
    size: 64k
    stall-timeout: 2
