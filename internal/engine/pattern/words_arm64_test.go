package pattern

var vectorLoops = []loop{{"neon", true, blockNEON, fillNEON, matchNEON}}
