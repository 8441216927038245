// Command fabtrun drives fabtget and fabtput through a suite, and reports.
package main

import (
	"os"

	"fabt/internal/control/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
