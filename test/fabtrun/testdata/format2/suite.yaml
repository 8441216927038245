format: 1
name: released
steps:
  - {name: three/default, size: 4k, bytes: 64k, processes: 3}
  - {name: unverified/read, op: read, size: 4k, bytes: 64k, verify: none, env: {FI_LOG_LEVEL: warn}}
  - {name: own/wait, provider: tcp, modes: [wait], bytes: 1k}
