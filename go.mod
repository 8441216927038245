module fabt

go 1.26
