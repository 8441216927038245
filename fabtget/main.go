// Command fabtget receives and verifies the data that fabtput sends over libfabric RDMA.
package main

import (
	"os"

	"fabt/internal/engine/cli"
)

func main() { os.Exit(cli.Main(cli.Get(), os.Args)) }
