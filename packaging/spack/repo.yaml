repo:
  namespace: fabt
