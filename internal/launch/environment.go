package launch

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
)

const secretVariable = "FABTSUITE_SECRET"

// NodeName returns this host's name: Slurm's name for it, or else its short host name.
func NodeName() string {
	// An mpiexec inside a job copies the first node's Slurm variables to every rank.
	copied := cmp.Or(os.Getenv("MPI_LOCALRANKID"), os.Getenv("OMPI_COMM_WORLD_RANK"), os.Getenv("PALS_RANKID")) != ""
	if name := os.Getenv("SLURMD_NODENAME"); name != "" && !copied {
		return name
	}
	name, err := os.Hostname()
	if err != nil {
		return "localhost"
	}
	return shortName(name)
}

// JobID returns the scheduler's id for the job that this process is in, or "".
func JobID() string {
	return cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID"))
}

func slurmNodes() string {
	return cmp.Or(os.Getenv("SLURM_JOB_NODELIST"), os.Getenv("SLURM_NODELIST"))
}

// allocation returns the hosts of the job that this process is in.
func allocation(launcher string) ([]string, error) {
	if list := slurmNodes(); list != "" && launcher != "pbs" {
		return ParseHosts(list)
	}
	if path := os.Getenv("PBS_NODEFILE"); path != "" && launcher != "slurm" {
		return ReadHostfile(path)
	}
	return nil, errors.New("no hosts: run inside a job of the scheduler, or give --hosts or --hostfile")
}

// coordinatorOnly lists the variables that would give every agent the coordinator's role or name.
var coordinatorOnly = []string{
	secretVariable, "FABTSUITE_SECRET_FILE", "FABTSUITE_DIR", "FABTSUITE_LISTEN", "FABTSUITE_CONNECT",
	"FABTSUITE_NAME", "FABTSUITE_STEP", "FABTSUITE_CLIENTS", "FABTSUITE_ADVERTISE", "FABTSUITE_FORMAT",
	"FABTSUITE_LAUNCHER", "FABTSUITE_LAUNCHER_ARG", "FABTSUITE_HOSTS", "FABTSUITE_HOSTFILE",
}

// settingPrefixes selects what must reach an agent even when its launcher passes no
// environment: the settings of libfabric, the loader and the libraries under the providers.
var settingPrefixes = []string{
	"FI_", "OFI_", "FABTSUITE_", "PATH=", "LD_LIBRARY_PATH=", "LD_PRELOAD=",
	"CXI_", "EFA_", "HFI_", "IBV_", "MLX5_", "PSM2_", "PSM3_", "RDMAV_", "UCX_",
}

// without returns env less the named variables.
func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

func settings(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return !slices.ContainsFunc(settingPrefixes, func(p string) bool { return strings.HasPrefix(entry, p) })
	})
}
