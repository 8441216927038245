//go:build !amd64 && !arm64

package pattern

var vectorLoops []loop
