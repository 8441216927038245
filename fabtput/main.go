// Command fabtput sends data to fabtget over libfabric RDMA.
package main

import (
	"os"

	"fabt/internal/transfer/command"
)

func main() { os.Exit(command.Main(command.Put(), os.Args)) }
