// Command fabtrun drives fabtget and fabtput through a suite, and reports.
package main

import (
	"os"

	"fabt/internal/command"
)

func main() { os.Exit(command.Main(os.Args)) }
