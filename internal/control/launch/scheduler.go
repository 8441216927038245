package launch

import (
	"cmp"
	"errors"
	"os"

	"fabt/internal/text/hostlist"
)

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
	return hostlist.Short(name)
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
		return hostlist.Parse(list)
	}
	if path := os.Getenv("PBS_NODEFILE"); path != "" && launcher != "slurm" {
		return hostlist.ReadFile(path)
	}
	return nil, errors.New("no hosts: run inside a job of the scheduler, or give --hosts or --hostfile")
}
