format: 1
name: unfinished
steps:
  - {name: done/default, bytes: 1k}
  - {name: cut/wait, side: get, modes: [wait], duration: 0.5}
  - {name: later/unverified, op: read, size: 4k, depth: 2, bytes: 64k, verify: none, sessions: 2, processes: 2}
  - {name: later/fault, fault: kill-server, size: 4k, stall-timeout: 2}
  - {name: later/case, case: cancel/msg/once, provider: sockets}
  - {name: later/soak, soak: true, duration: 0.3}
