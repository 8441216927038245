package pattern

import "golang.org/x/sys/cpu"

var vectorLoops = []loop{
	{"avx2", cpu.X86.HasAVX2, blockAVX2, fillAVX2, matchAVX2},
	{"avx512", cpu.X86.HasAVX512F, blockAVX512, fillAVX512, matchAVX512},
}
