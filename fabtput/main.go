// Command fabtput sends data to fabtget over libfabric RDMA.
package main

import (
	"os"

	"fabt/internal/engine/cli"
)

func main() { os.Exit(cli.Main(cli.Put(), os.Args)) }
