format: 1
name: released
vars: {small: 4k}
steps:
  - {name: classic/default, bytes: 1k, samples: 2}
  - {name: classic/cancel, modes: cancel}
  - name: bandwidth/${op}
    matrix: {op: [write, read]}
    size: ${small}
    bytes: 64k
    needs: classic/default
  - {name: latency/write, latency: true, bytes: 80}
  - {name: skipped/wait, provider: shm, modes: wait, bytes: 1k}
  - {name: known/timeout, timeout: 1ms}
  - {name: last/default, bytes: 1k, env: {FI_LOG_LEVEL: warn}}
