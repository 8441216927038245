format: 1
failures:
  - step: known/*
    provider: tcp*
    libfabric: ">=1.15"
    cause: timeout
    reason: No step starts within a millisecond.
