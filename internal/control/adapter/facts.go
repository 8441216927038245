package adapter

import (
	"cmp"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
)

// place reads what all kinds have in their folder "device".
func place(a *result.Adapter, device string) {
	device, err := filepath.EvalSymlinks(device)
	if err != nil {
		return
	}
	if driver, err := filepath.EvalSymlinks(filepath.Join(device, "driver")); err == nil {
		a.Driver = filepath.Base(driver)
	}
	if node, err := strconv.Atoi(read(device, "numa_node")); err == nil && node >= 0 {
		a.NUMANode = &node
	}
	if interfaces := names(device, "net"); len(interfaces) > 0 && a.Kind != result.AdapterNet {
		a.Interface = interfaces[0]
	}
	if read(device, "current_link_speed") == "" {
		return
	}
	// A card in an older or narrower slot is as it was built, and not degraded.
	most := func(file string) float64 { return min(number(device, file), number(filepath.Dir(device), file)) }
	a.PCIe = result.PCIe{
		Address: filepath.Base(device), Speed: number(device, "current_link_speed"), Width: int(number(device, "current_link_width")),
		MaxSpeed: most("max_link_speed"), MaxWidth: int(most("max_link_width")),
	}
}

// infiniBand describes a device by its first active port.
func (r Root) infiniBand(a *result.Adapter) {
	dir := r.class(a.Kind, a.Name)
	a.Firmware, a.Model, a.Address = read(dir, "fw_ver"), read(dir, "board_id"), read(dir, "node_guid")
	ports := names(dir, "ports")
	if len(ports) == 0 {
		return
	}
	active := slices.IndexFunc(ports, func(port string) bool { return strings.Contains(read(dir, "ports", port, "state"), "ACTIVE") })
	port := filepath.Join(dir, "ports", ports[max(active, 0)])
	a.State, a.BitsPerSecond = result.AdapterUp, number(port, "rate")*1e9
	if active < 0 {
		a.State = stateName(read(port, "state"))
		if physical := stateName(read(port, "phys_state")); physical != "" {
			a.State += " (" + physical + ")"
		}
	}
	a.Interface = cmp.Or(read(port, "gid_attrs/ndevs/0"), a.Interface)
	if read(port, "link_layer") == "Ethernet" {
		r.ethernet(a)
	}
}

// stateName reads "2: Polling".
func stateName(state string) string {
	_, name, _ := strings.Cut(state, ": ")
	return strings.ToLower(name)
}

func (r Root) ethernet(a *result.Adapter) {
	dir := r.class(result.AdapterNet, a.Interface)
	a.Address, a.MTU = cmp.Or(read(dir, "address"), a.Address), int(number(dir, "mtu"))
}

// gigabits finds the rate in a name such as BS_200G.
var gigabits = regexp.MustCompile(`(?i)(\d+)G`)

// cxi knows both of the driver's layouts.
func (r Root) cxi(a *result.Adapter) {
	dir := r.class(a.Kind, a.Name, "device")
	a.Firmware, a.Model = read(dir, "uc/qspi_blob_version"), read(dir, "fru/part_number")
	a.State = strings.ToLower(cmp.Or(read(dir, "port/0/link/state"), read(dir, "port/link")))
	if match := gigabits.FindStringSubmatch(cmp.Or(read(dir, "port/0/link/speed"), read(dir, "port/speed"))); match != nil {
		rate, _ := strconv.ParseFloat(match[1], 64) // it is all digits
		a.BitsPerSecond = rate * 1e9
	}
	r.ethernet(a)
}

func (r Root) interfaces() []result.Adapter {
	var all []result.Adapter
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		if i.Flags&net.FlagLoopback != 0 || !slices.ContainsFunc(addresses, configured) {
			continue
		}
		a := result.Adapter{Name: i.Name, Kind: result.AdapterNet, Address: i.HardwareAddr.String(), MTU: i.MTU, State: interfaceState(i.Flags)}
		a.BitsPerSecond = number(r.class(a.Kind, a.Name, "speed")) * 1e6
		place(&a, r.class(a.Kind, a.Name, "device"))
		askDriver(&a)
		all = append(all, a)
	}
	return all
}

// configured leaves out the address that every interface gives itself.
func configured(address net.Addr) bool {
	network, ok := address.(*net.IPNet)
	return ok && network.IP.IsGlobalUnicast()
}

func interfaceState(flags net.Flags) string {
	switch {
	case flags&net.FlagRunning != 0:
		return result.AdapterUp
	case flags&net.FlagUp != 0:
		return "down (no carrier)"
	}
	return "down (disabled)"
}

// askDriver does as ethtool -i, since sysfs does not have an interface's firmware.
func askDriver(a *result.Adapter) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was written
	if info, err := unix.IoctlGetEthtoolDrvinfo(fd, a.Name); err == nil {
		a.Driver, a.Firmware = unix.ByteSliceToString(info.Driver[:]), strings.TrimPrefix(unix.ByteSliceToString(info.Fw_version[:]), "N/A")
	}
}
