package result

// Service holds the figures of a service step, as one side saw them.
type Service struct {
	// Clients counts those that had a first reply, and Requests those answered.
	Clients  int   `json:"clients,omitempty"`
	Requests int64 `json:"requests,omitempty"`

	// FirstReply is the median time from a client's first post to its first reply. Only clients know the two.
	FirstReply        float64 `json:"first_reply_seconds,omitempty"`
	SlowestFirstReply float64 `json:"slowest_first_reply_seconds,omitempty"`

	// Only the server knows the rest. Lost counts the clients that never said that they were
	// leaving, and LostRequests their part of Requests. Returned counts those that came back under their old name.
	Lost         int   `json:"lost_clients,omitempty"`
	LostRequests int64 `json:"lost_clients_requests,omitempty"`
	Returned     int   `json:"returned_clients,omitempty"`
	// MemoryPerClient is how much the resident memory grew with each client of the second half.
	MemoryPerClient int64         `json:"memory_per_client_bytes,omitempty"`
	Memory          []MemoryPoint `json:"memory,omitempty"`
}

// MemoryPoint is a server's resident memory when it had met that many clients.
type MemoryPoint struct {
	Clients int   `json:"clients"`
	Bytes   int64 `json:"bytes"`
}

// add adds up what several processes saw. Their first reply is the slowest one's.
func (s *Service) add(more *Service) {
	s.Clients += more.Clients
	s.Requests += more.Requests
	s.FirstReply, s.SlowestFirstReply = max(s.FirstReply, more.FirstReply), max(s.SlowestFirstReply, more.SlowestFirstReply)
	s.Lost += more.Lost
	s.LostRequests += more.LostRequests
	s.Returned += more.Returned
	s.MemoryPerClient = max(s.MemoryPerClient, more.MemoryPerClient)
	s.Memory = append(s.Memory, more.Memory...)
}

// takeServiceRates takes the server's word, since a client that was killed left no account.
func (s *Sample) takeServiceRates() {
	s.Put.BytesPerSecond, s.Put.OpsPerSecond = s.Get.BytesPerSecond, s.Get.OpsPerSecond
	if s.Get.Service.Lost > 0 {
		s.Flows = nil
	}
}
