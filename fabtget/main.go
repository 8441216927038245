// Command fabtget receives and verifies the data that fabtput sends over libfabric RDMA.
package main

import (
	"os"

	"fabt/internal/transfer/command"
)

func main() { os.Exit(command.Main(command.Get(), os.Args)) }
