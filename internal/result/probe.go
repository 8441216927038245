package result

// Probe is what `fabtget --probe` prints: the library it loaded and what that
// offers under the given --provider, --iface and FI_* variables.
type Probe struct {
	Version   string `json:"version"` // version.Number()
	Libfabric string `json:"libfabric"`
	Library   string `json:"library"`
	// Offers lists each usable provider and device once, best first. The first
	// is the one that a transfer with the same flags would take.
	Offers []Offer `json:"offers,omitempty"`
	// Refusals says which requirement ruled out each other provider.
	Refusals []Refusal `json:"refusals,omitempty"`
	// Problem is the one-line reason when there is no offer.
	Problem string `json:"problem,omitempty"`
	// UnknownProvider means that the problem is a provider's name which the library does not know.
	UnknownProvider bool `json:"unknown_provider,omitempty"`
	// RDMADevices lists the node's RDMA hardware, whether or not it is offered.
	RDMADevices []string `json:"rdma_devices,omitempty"`
}

// Offer is one provider on one device that can run a transfer.
type Offer struct {
	Provider string `json:"provider"`
	// Device is a value for --iface. It is empty where that flag is ignored.
	Device   string `json:"device,omitempty"`
	Software bool   `json:"software,omitempty"`
	// OneNode means that the provider cannot reach another node.
	OneNode bool `json:"one_node,omitempty"`
	// Lacks gives the reason for each mode that cannot run or cannot be
	// exercised here, by mode name: "wait", "gather", "scatter", or an operation.
	Lacks map[string]string `json:"lacks,omitempty"`
}

// Refusal is a provider that cannot run a transfer.
type Refusal struct {
	Provider string `json:"provider"`
	Reason   string `json:"reason"`
	// Failed means that libfabric offers the provider on Device, but it does not open.
	Failed bool   `json:"failed,omitempty"`
	Device string `json:"device,omitempty"`
}

// Failure describes a refusal that is Failed.
func (r Refusal) Failure() string {
	name := r.Provider
	if r.Device != "" {
		name += " on " + r.Device
	}
	return name + " is offered, but does not open: " + r.Reason
}

// Survey describes a node.
type Survey struct {
	// Problem is why nothing can run there.
	Problem string  `json:"problem,omitempty"`
	Probes  []Probe `json:"probes,omitempty"`
	Kernel  string  `json:"kernel,omitempty"`
	// Processors is how many the agent may use.
	Processors int `json:"processors,omitempty"`
	// Switches is as in Node.
	Switches map[string][]string `json:"switches,omitempty"`
	// Devices has the problem, if any, with each of several that were named.
	Devices  []string  `json:"device_problems,omitempty"`
	Adapters []Adapter `json:"adapters,omitempty"`
	// Env holds the fabric's variables, Slingshot's among them.
	Env map[string]string `json:"env,omitempty"`
	// LockedMemory (bytes) and Descriptors are the soft limits; -1 is unlimited.
	LockedMemory int64 `json:"locked_memory"`
	Descriptors  int64 `json:"descriptors"`
}
